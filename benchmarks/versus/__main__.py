"""Measure Skypicket beside ultralytics on this machine's cores, and write the table and the plot.

python -m benchmarks.versus DATA --out DIR

Its training budgets add up to 110 minutes. Finished trainings in DIR are kept, so it can be stopped and started again.
"""

import argparse
import subprocess
import sys
from pathlib import Path

from benchmarks import ultralytics_baseline
from benchmarks.versus.accuracy import scored, trained
from benchmarks.versus.page import write_page
from benchmarks.versus.race import race
from benchmarks.versus.speed import time_commands, time_frames
from skypicket.config.settings import DataSettings
from skypicket.data.for_scoring import read_for_scoring
from skypicket.records import read_json, write_json
from skypicket.runtime.host import describe_host

MODELS = ("picket:3", "picket-m", "yolo11n", "yolo26n", "lams-yolo", "au-yolo")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="a YOLO dataset with data.yaml at its top, and all three splits")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--docs", type=Path, default=Path("docs"), help="where the page and the plot go")
    parser.add_argument("--models", nargs="+", default=MODELS, help="NAME, or NAME:SEEDS; the first also runs the race")
    parser.add_argument("--minutes", type=float, default=10, help="for each of our runs")
    parser.add_argument("--baseline-minutes", type=float, default=30, help="for ultralytics' trainer")
    arguments = parser.parse_args()
    data, out = arguments.data.resolve(), arguments.out.resolve()
    dataset, _ = read_for_scoring(data, DataSettings())
    theirs = out / "ultralytics"
    if not (theirs / ultralytics_baseline.RESULT).exists():
        options = ["--out", str(theirs), "--minutes", str(arguments.baseline_minutes)]
        subprocess.run([sys.executable, "-m", ultralytics_baseline.__name__, str(data), *options], check=True)
    baseline = read_json(theirs / ultralytics_baseline.RESULT)
    models = [(name, int(seeds or 1)) for name, _, seeds in (model.partition(":") for model in arguments.models)]
    runs = [
        scored(trained(name, seed, arguments.minutes, dataset, out), dataset)
        for name, seeds in models
        for seed in range(seeds)
    ]
    commands = time_commands(dataset, theirs)
    bar = {"val": baseline["val"]["map50"], "test": max(baseline["test"]["map50"], commands["ours"]["map50"])}
    results = {
        "host": describe_host(),
        "data": data.name,
        "baseline": baseline,
        "runs": runs,
        "race": race(models[0][0], data, dataset, bar, out),
        "frames": time_frames(runs, dataset, theirs),
        "commands": commands,
    }
    write_json(out / "results.json", results)
    write_page(results, arguments.docs)


if __name__ == "__main__":
    main()
