"""Prune trained models to 46% of their GFLOPs, train them on with and without CWD, and score all on val and test.

python -m benchmarks.pruning DATA workspaces/NAME/out/train/* --out DIR
"""

import argparse
import json
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from skypicket.compression.lamp import Pruner
from skypicket.compression.search import to_share_of_gflops
from skypicket.config.settings import DataSettings, DistillSettings, PruneSettings, TargetSettings
from skypicket.data.dataset import Dataset
from skypicket.data.for_scoring import read_for_scoring
from skypicket.devices.target import Target
from skypicket.evaluation.bootstrap import paired_difference
from skypicket.evaluation.matching import Matches
from skypicket.evaluation.metrics import best_threshold, score
from skypicket.evaluation.predict import SCORING_THRESHOLD, predict_and_match
from skypicket.export.builder import BundleBuilder
from skypicket.models.size import count_gflops
from skypicket.models.storage import load_network, save_network
from skypicket.models.trained import TRAINING_RECORD
from skypicket.records import Record, read_json
from skypicket.runtime.detector import Detector
from skypicket.training.distill import distill_model

CWD_WEIGHTS = {"fine-tuned": 0.0, "distilled": DistillSettings().weight}


def compress(trained: Path, dataset: Dataset, target: Target, out: Path) -> dict[str, Path]:
    """Finished stages in `out` are kept."""
    if not (pruned := out / "pruned").exists():
        network, input_hw = load_network(trained), read_json(trained / TRAINING_RECORD)["input_hw"]
        cut = to_share_of_gflops(Pruner(network, target.channel_multiple), PruneSettings().gflops, input_hw)
        save_network(cut, shutil.copytree(trained, pruned), network)
    for stage, weight in CWD_WEIGHTS.items():
        if not (out / stage).exists():
            draft, settings = out / f"{stage}.part", DistillSettings(weight=weight)
            distill_model(pruned, dataset, settings, draft, scratch=draft, code_hash="", log=lambda *_: None)
            draft.rename(out / stage)
    return {"unpruned": trained} | {stage: out / stage for stage in CWD_WEIGHTS}


def interval(before: Matches, after: Matches, groups: Sequence[str]) -> list[float]:
    difference = paired_difference(before, after, groups)
    return [difference.bound(0.025), difference.bound(0.975)]


def compare(stages: dict[str, Path], dataset: Dataset, target: Target, scratch: Path) -> list[Record]:
    input_hw, test = tuple(read_json(stages["unpruned"] / TRAINING_RECORD)["input_hw"]), dataset.split("test")
    builder, rows, samples = BundleBuilder(dataset, input_hw, 0.5), [], []
    groups = [frame.group for frame in test]
    for stage, folder in stages.items():
        network = load_network(folder)
        bundle = builder.build(network, "fp16", 0.5, scratch / stage)
        detector = Detector.from_bundle(bundle, SCORING_THRESHOLD)
        on_val, on_test = (predict_and_match(detector, dataset, each, None) for each in (dataset.split("val"), test))
        bundle.resealed(threshold=best_threshold(on_val))
        samples.append(on_test)
        rows.append(
            {
                "model": network.name,
                "stage": stage,
                "gflops": count_gflops(network, input_hw),
                "val_map50": score(on_val, 0.5)["map50"],
                "test_map50": score(on_test, 0.5)["map50"],
                "against_unpruned": interval(samples[0], on_test, groups),
            }
        )
    rows[-1]["against_fine_tuned"] = interval(samples[1], samples[2], groups)
    timings = target.time({stage: scratch / stage for stage in stages})
    return [row | timings[row["stage"]] for row in rows]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("trained", type=Path, nargs="+")
    parser.add_argument("--out", type=Path, required=True)
    arguments = parser.parse_args()
    dataset, _ = read_for_scoring(arguments.data, DataSettings())
    target = Target(TargetSettings(), dataset)
    for trained in arguments.trained:
        stages = compress(trained, dataset, target, arguments.out / trained.name)
        with tempfile.TemporaryDirectory() as scratch:
            for row in compare(stages, dataset, target, Path(scratch)):
                print(json.dumps(row), flush=True)


if __name__ == "__main__":
    main()
