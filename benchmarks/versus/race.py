"""How soon a new process, given only the data folder, has weights that score as well as ultralytics' trainer's."""

import shutil
import subprocess
import sys
import time
from pathlib import Path

from skypicket.config.settings import DataSettings, TrainSettings
from skypicket.data.dataset import Dataset
from skypicket.data.for_scoring import read_for_scoring
from skypicket.records import Record, read_json, write_json
from skypicket.training.scoring import mean_average_precisions, trained_detector
from skypicket.training.train import train_model

BUDGETS = (125, 175, 250, 350, 500, 700, 1000, 1400, 2000, 2800, 4000)  # steps


def race(name: str, data: Path, dataset: Dataset, bar: dict[str, float], out: Path) -> list[Record]:
    """Ever longer runs from scratch, until one reaches the mAP50 that `bar` gives for each split."""
    runs = []
    for steps in BUDGETS:
        folder = out / f"race-{name}-{steps}"
        if not (result := folder / "result.json").exists():
            shutil.rmtree(folder, ignore_errors=True)  # a resumed run would be timed only in part
            started = time.perf_counter()
            subprocess.run([sys.executable, "-m", __name__, name, str(data), str(steps), str(folder)], check=True)
            seconds, detector = time.perf_counter() - started, trained_detector(folder)
            scores = {each: mean_average_precisions(detector, dataset, dataset.split(each)) for each in ("val", "test")}
            write_json(result, {"model": name, "steps": steps, "seconds": seconds, **scores})
        run = read_json(result)
        runs.append(run | {"matched": all(run[each]["map50"] >= least for each, least in bar.items())})
        if runs[-1]["matched"]:
            break
    return runs


def _run(name: str, data: str, steps: str, out: str) -> None:
    dataset, _ = read_for_scoring(Path(data), DataSettings())
    settings = TrainSettings(steps=int(steps), device="cpu")
    train_model(name, dataset, settings, Path(out), scratch=Path(out), code_hash="", log=lambda *_: None)


if __name__ == "__main__":
    _run(*sys.argv[1:])
