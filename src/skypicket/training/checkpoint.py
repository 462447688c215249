"""A training run's state, saved so that a kill at any moment loses only seconds."""

import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save
from torch import Tensor

from skypicket.records import Record

FORMAT_VERSION = "1"


@dataclass
class State:
    step: int = 0
    seconds: float = 0.0
    starting_seconds: float = 0.0  # until the end of the first step
    validated_step: int = 0
    best_step: int = 0
    best_fitness: float = -1.0
    curves: list[Record] = field(default_factory=list)


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    fingerprint: str  # of the data, settings and code; any other run's checkpoint is ignored

    def save(self, state: State, tensors: dict[str, Tensor]) -> None:
        metadata = {
            "format_version": FORMAT_VERSION,
            "fingerprint": self.fingerprint,
            "state": json.dumps(asdict(state)),
        }
        draft = self.path.with_suffix(".new")
        draft.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            file.write(save({name: tensor.cpu().contiguous() for name, tensor in tensors.items()}, metadata))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(self.path)

    def load(self) -> tuple[State, dict[str, Tensor]] | None:
        try:
            with safe_open(self.path, "pt") as file:
                metadata = file.metadata()
        except FileNotFoundError, SafetensorError:
            return None
        if (metadata["format_version"], metadata["fingerprint"]) != (FORMAT_VERSION, self.fingerprint):
            return None
        return State(**json.loads(metadata["state"])), load_file(self.path)
