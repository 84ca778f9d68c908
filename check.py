"""Lint, types and tests. Arguments go to pytest."""

import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks.driver import find_chromium

TOOLS = Path(sys.executable).parent


def main() -> None:
    steps = [["ruff", "check"], ["ruff", "format", "--check"], ["lint-imports"], ["mypy"]]
    steps += [["npm", "install", "--silent"], ["npm", "run", "--silent", "check"], ["pytest", *sys.argv[1:]]]
    if not find_chromium():
        steps.insert(-1, ["playwright", "install", "chromium"])
    for tool, *arguments in steps:
        print("→", tool, *arguments, flush=True)
        program = shutil.which(tool, path=TOOLS) or shutil.which(tool)
        if not program:
            raise SystemExit(f"{tool} is missing. The scripts' checks need Node.js with npm.")
        if failure := subprocess.call([program, *arguments], cwd=Path(__file__).parent):
            raise SystemExit(failure)


if __name__ == "__main__":
    main()
