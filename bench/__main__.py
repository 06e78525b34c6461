"""Runs every benchmark, each in a separate, single-threaded process."""

import os
import subprocess
import sys

from bench.timing import parse_data_directory

BENCHMARKS = (
    *("odds_accuracy", "odds_speed", "sentiment", "discover", "next_accuracy", "next_passive", "next_speed"),
    *("food_accuracy", "food_speed", "catchup", "retrain", "files", "posters", "adapters"),
)
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"), "1")

data_directory = parse_data_directory(__doc__)
for name in BENCHMARKS:
    print(f"\n## {name}", flush=True)
    subprocess.run(
        [sys.executable, "-m", f"bench.{name}", "--data", data_directory],
        env=os.environ | ONE_THREAD,
        check=True,
    )
