"""Lint, types and tests. Arguments go to pytest."""

import subprocess
import sys
from pathlib import Path

from benchmarks.driver import find_chromium

TOOLS = Path(sys.executable).parent


def main() -> None:
    steps = [["ruff", "check"], ["ruff", "format", "--check"], ["lint-imports"], ["mypy"], ["pytest", *sys.argv[1:]]]
    if not find_chromium():
        steps.insert(-1, ["playwright", "install", "chromium"])
    for tool, *arguments in steps:
        print("→", tool, *arguments, flush=True)
        if failure := subprocess.call([TOOLS / tool, *arguments], cwd=Path(__file__).parent):
            raise SystemExit(failure)


if __name__ == "__main__":
    main()
