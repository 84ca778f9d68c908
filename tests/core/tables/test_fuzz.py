import os
import subprocess
import sys
from pathlib import Path

import pytest

import core

CASES = 1200


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory needs Linux")
def test_damaged_files_give_only_input_errors(tmp_path):
    """After a failure, the file that caused it is `case` in the temporary folder."""
    run = subprocess.run(
        [sys.executable, Path(__file__).with_name("fuzz.py"), tmp_path, "0", str(CASES)],
        env=os.environ | {"PYTHONPATH": str(Path(core.__file__).parents[1])},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert run.returncode == 0, run.stderr
    assert 0.2 * CASES < int(run.stdout) < 0.8 * CASES
