"""Scoring a network before export, through the same runtime with PyTorch as its back end."""

from collections.abc import Sequence
from pathlib import Path

import torch

from skypicket.config.settings import ExportSettings, TrainSettings
from skypicket.data.dataset import Dataset, Frame
from skypicket.evaluation.metrics import score
from skypicket.evaluation.predict import SCORING_THRESHOLD, predict_and_match
from skypicket.models.cpu import use_cores
from skypicket.models.deployed import Deployed
from skypicket.models.network import Network
from skypicket.models.storage import load_network
from skypicket.models.trained import TRAINING_RECORD
from skypicket.records import Record, read_json
from skypicket.runtime.detector import Detector
from skypicket.training.hardware import Hardware, find_hardware


def torch_detector(network: Network, hardware: Hardware, input_hw: tuple[int, int]) -> Detector:
    use_cores(hardware.cores)
    # Early in a run BatchNorm's statistics lag behind the weights, and activations outgrow float16.
    deployed = Deployed(network, None if hardware.half == torch.float16 else hardware.half)
    deployed.network.to(memory_format=torch.channels_last)
    return Detector(deployed.infer, network.classes, input_hw, SCORING_THRESHOLD, ExportSettings().nms_iou)


def trained_detector(folder: Path) -> Detector:
    """A stored network, at the input size and precision that it was trained for."""
    record = read_json(folder / TRAINING_RECORD)
    (height, width), trained = record["input_hw"], record["settings"]
    hardware = find_hardware(
        TrainSettings(device="cpu" if trained["device"] == "cpu" else "auto", precision=trained["precision"])
    )
    return torch_detector(load_network(folder).to(hardware.device(0)), hardware, (height, width))


def mean_average_precisions(
    detector: Detector, dataset: Dataset, frames: Sequence[Frame], title: str | None = None
) -> Record:
    scores = score(predict_and_match(detector, dataset, frames, title), SCORING_THRESHOLD)
    return {"map50": scores["map50"], "map50_95": scores["map50_95"]}
