"""The time to fill the α × β pad, from a table that has yet to be prepared.

python -m benchmarks.pad FOLDER
"""

import sys
import time
from pathlib import Path

from benchmarks.labelled import in_folder, print_table
from core.analysis.pad import map_pad, projection_pad
from core.training_set import TrainingSet


def main() -> None:
    rows = []
    for name, (X, _) in in_folder(Path(sys.argv[1])).items():
        for key, pad in (("bhl", projection_pad), ("beta_sim", map_pad)):
            clock, cpu = time.perf_counter(), time.process_time()
            pad(key, {}, TrainingSet(X))
            rows.append([name, key, f"{time.perf_counter() - clock:.2f}", f"{time.process_time() - cpu:.2f}"])
    print_table("The α × β pad", ["Table", "Method", "Seconds", "CPU seconds"], rows)


if __name__ == "__main__":
    main()
