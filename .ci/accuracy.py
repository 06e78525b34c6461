"""Runs the scorer's groups, and fails if a metric is worse than its bound in `accuracy_bounds.toml`."""

import os
import re
import subprocess
import sys
import tempfile
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BOUNDS = tomllib.loads(Path(__file__).with_name("accuracy_bounds.toml").read_text("utf-8"))
BENCHMARKS = ("odds_accuracy", "next_passive")  # each exits with 1 below its own bounds
_LOWER_IS_BETTER_SUFFIXES = ("error", "false_alarms")
_METRIC_LINE = re.compile(r"^\w+ +(\S+) +(-?[\d.]+)", re.MULTILINE)


def list_regressions(shared_directory: Path, group: str) -> list[str]:
    """Return a description of each of the group's metrics that is missing or outside its bound."""
    command = [sys.executable, shared_directory / "acceptance" / "score.py", group]
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True).stdout
    print(output, flush=True)
    values = {name: float(value) for name, value in _METRIC_LINE.findall(output)}
    regressions = []
    for name, bound in BOUNDS[group].items():
        value = values.get(name)
        if value is None or (value > bound if name.endswith(_LOWER_IS_BETTER_SUFFIXES) else value < bound):
            regressions.append(f"{group} {name} is {value} (bound {bound})")
    return regressions


def run_benchmark(shared_directory: Path, name: str) -> list[str]:
    """Return a description of the benchmark's failure, or nothing if it passes."""
    command = [sys.executable, "-m", f"bench.{name}", "--data", shared_directory / "data"]
    result = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    print(result.stdout, flush=True)
    return [f"bench.{name} failed"] if result.returncode else []


def main(shared_directory: Path) -> int:
    with ThreadPoolExecutor(2) as executor:
        checks = [executor.submit(run_benchmark, shared_directory, name) for name in BENCHMARKS]
        checks += [executor.submit(list_regressions, shared_directory, group) for group in BOUNDS]
    regressions = [entry for check in checks for entry in check.result()]
    print(f"Accuracy regressed: {'; '.join(regressions)}" if regressions else "Accuracy is within bounds.")
    return bool(regressions)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as empty_directory:
        os.environ["PIZZABOT_DATA_DIR"] = empty_directory  # score the shipped models, not retrained ones
        sys.exit(main(Path(sys.argv[1])))
