"""Scoring a network before export, through the same runtime with PyTorch as its back end."""

from collections.abc import Sequence

import torch

from skypicket.config.settings import ExportSettings
from skypicket.data.dataset import Dataset, Frame
from skypicket.evaluation.metrics import score
from skypicket.evaluation.predict import SCORING_THRESHOLD, predict_and_match
from skypicket.models.deployed import Deployed
from skypicket.models.network import Network
from skypicket.records import Record
from skypicket.runtime.detector import Detector
from skypicket.training.hardware import Hardware


def torch_detector(network: Network, hardware: Hardware, input_hw: tuple[int, int]) -> Detector:
    torch.set_num_threads(hardware.cores)
    deployed = Deployed(network, hardware.half)
    deployed.network.to(memory_format=torch.channels_last)
    return Detector(deployed.infer, network.classes, input_hw, SCORING_THRESHOLD, ExportSettings().nms_iou)


def score_network(
    network: Network,
    hardware: Hardware,
    input_hw: tuple[int, int],
    dataset: Dataset,
    frames: Sequence[Frame],
    title: str | None = None,
) -> Record:
    scores = score(
        predict_and_match(torch_detector(network, hardware, input_hw), dataset, frames, title), SCORING_THRESHOLD
    )
    return {"map50": scores["map50"], "map50_95": scores["map50_95"]}
