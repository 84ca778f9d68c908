"""Repeats the steps in which processes share files, which is what Windows is strict about.

    python -m benchmarks.windows --rounds 20 -- wine python.exe app.py

The command after `--` starts the server; without one, this Python does. docs/deployment.md has the set-up for Wine.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

from benchmarks.driver import APP, Server, User, chromium
from benchmarks.generated import blobs

ROWS, COLUMNS = 4000, 60  # enough that reading and exporting are jobs
BAR = ".activity"
REMEMBER_ALERTS = """
new MutationObserver(() => {
  for (const alert of document.querySelectorAll(".toast.alert")) console.error(alert.textContent);
}).observe(document, { childList: true, subtree: true });
"""


def one_round(user: User, table: Path) -> None:
    def enter(name: str, value: int) -> None:
        user.page.locator(f'[data-param="{name}"] input').fill(str(value))

    user.open()
    user.upload(table)
    user.go("Projection")
    user.drag("alpha", 0.6)
    user.go("Map")
    user.page.get_by_text("More settings").click()
    for name, value in {"rows": 30, "columns": 30, "n_steps": 1_000_000}.items():
        enter(name, value)
    user.wait_for(f"{BAR} progress[value]")
    enter("n_steps", 600_000)  # while it trains
    user.page.wait_for_timeout(500)
    user.page.wait_for_selector(BAR, state="detached")
    user.settle()
    exported = pd.read_csv(user.export("Table (CSV)"))
    if len(exported) != ROWS:
        user.complaints.append(f"The export has {len(exported)} rows of {ROWS}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=20)
    parser.add_argument("command", nargs="*", default=[sys.executable, str(APP)])
    given = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name, chromium() as browser:
        table = Path(name) / "table.csv"
        with Server(Path(name) / "data", command=given.command) as server:
            user = User(browser, server.url)
            user.context.add_init_script(REMEMBER_ALERTS)
            try:
                for number in range(1, given.rounds + 1):
                    blobs(ROWS, COLUMNS, seed=number).to_csv(table, index=False)
                    began = time.monotonic()
                    one_round(user, table)
                    print(f"Round {number}: {time.monotonic() - began:.0f} s", flush=True)
            finally:
                errors = [*user.complaints, *server.log.read_text().splitlines()]
                print(*errors, f"{len(errors)} lines of errors", sep="\n")
    sys.exit(bool(errors))


if __name__ == "__main__":
    main()
