"""Checking the files that the settings name, and fixing where they are."""

import os
from pathlib import Path

from skypicket.config.policy import BUILT_IN, read_policy
from skypicket.config.settings import DataSettings, FieldSettings, Settings
from skypicket.data.files import dataset_root
from skypicket.evaluation.coco import parse_results
from skypicket.release.location import CHAMPION, is_registered, local_weights, tracking_uri
from skypicket.runtime.errors import UsageError


def anchored(settings: Settings, kept: Settings, root: Path) -> dict[str, object]:
    """Newly given paths, made absolute: steps run in the workspace, and not where the command was typed."""
    values: dict[str, object] = {}
    if (weights := settings.train.weights) and (weights != kept.train.weights or weights == CHAMPION or "@" in weights):
        values["train.weights"] = _pinned(weights, settings, root)
    if (second := settings.evaluate.second_dataset) and second != kept.evaluate.second_dataset:
        from skypicket.data.for_scoring import read_for_scoring

        other = dataset_root(Path(second).expanduser())
        read_for_scoring(other, DataSettings())  # fails now, not after training
        values["evaluate.second_dataset"] = str(other)
    if (policy := settings.accept.policy) not in (kept.accept.policy, *BUILT_IN):
        read_policy(policy)
        values["accept.policy"] = str(Path(policy).expanduser().resolve())
    if settings.field != kept.field or (settings.field.clips and settings.data != kept.data):
        from skypicket.acceptance.field_trial import field_clips

        places = {
            key: str(Path(path).expanduser().resolve())
            for key, path in settings.field
            if path and path != getattr(kept.field, key)
        }
        chosen = {key: path and str(root / path) for key, path in settings.field} | places
        field_clips(FieldSettings(**chosen), settings.data)  # fails now, not after training
        values |= {f"field.{key}": path for key, path in places.items()}
    if (annotations := settings.ablation.annotations) and annotations != kept.ablation.annotations:
        values["ablation.annotations"] = str(Path(annotations).expanduser().resolve(strict=True))
    if settings.ablation.predictions != kept.ablation.predictions:
        files = settings.ablation.prediction_files
        values["ablation.predictions"] = [f"{name}={file.expanduser().resolve(strict=True)}" for name, file in files]
        for _, file in files:
            parse_results(file.expanduser())  # fails now, not after training
    return values


def _pinned(weights: str, settings: Settings, root: Path) -> str:
    if not is_registered(weights):
        if local_weights(weights).resolve().is_relative_to(root / "out"):
            raise UsageError(f"train.weights: this run would replace {weights}. Give champion or models:/NAME/VERSION.")
        return str(local_weights(weights))
    from skypicket.release.connection import connect
    from skypicket.release.registry import Registry
    from skypicket.release.starting_weights import pinned_address

    if not root.is_dir() and not os.environ.get("MLFLOW_TRACKING_URI"):
        raise UsageError(
            f"train.weights is {weights}, but the workspace is new and has no models. Give a bundle folder."
        )
    with connect(tracking_uri(root)) as client:
        return pinned_address(weights, Registry(client, settings.registry.name))
