"""Checking the files that the settings name, and fixing where they are."""

import os
from collections.abc import Collection
from pathlib import Path

from skypicket.config.policy import BUILT_IN, read_policy
from skypicket.config.settings import DataSettings, FieldSettings, Settings
from skypicket.data.files import dataset_root
from skypicket.evaluation.coco import parse_results
from skypicket.release.location import CHAMPION, is_registered, local_weights, tracking_uri
from skypicket.runtime.errors import UsageError


def anchored(settings: Settings, given: Collection[str], root: Path) -> dict[str, object]:
    """The paths of the `given` keys as steps find them: they run in the workspace, not where the command was typed."""
    values: dict[str, object] = {}
    if (weights := settings.train.weights) and ("train.weights" in given or _is_alias(weights)):
        values["train.weights"] = _pinned(weights, settings, root)
    if (second := settings.evaluate.second_dataset) and "evaluate.second_dataset" in given:
        from skypicket.data.for_scoring import read_for_scoring

        other = dataset_root(Path(second).expanduser())
        read_for_scoring(other, DataSettings())  # fails now, not after training
        values["evaluate.second_dataset"] = _stored(other, root)
    if (policy := settings.accept.policy) not in BUILT_IN and "accept.policy" in given:
        read_policy(policy)
        values["accept.policy"] = _stored(policy, root)
    if settings.field != FieldSettings() and any(key.startswith(("field.", "data.")) for key in given):
        from skypicket.acceptance.field_trial import field_clips

        places = {key: _stored(path, root) for key, path in settings.field if path and f"field.{key}" in given}
        chosen = {key: path and str(root / path) for key, path in (dict(settings.field) | places).items()}
        field_clips(FieldSettings(**chosen), settings.data)  # fails now, not after training
        values |= {f"field.{key}": path for key, path in places.items()}
    if (annotations := settings.ablation.annotations) and "ablation.annotations" in given:
        values["ablation.annotations"] = _stored(Path(annotations).expanduser().resolve(strict=True), root)
    if "ablation.predictions" in given:
        files = settings.ablation.prediction_files
        for _, file in files:
            parse_results(file.expanduser())  # fails now, not after training
        values["ablation.predictions"] = [f"{name}={_stored(file, root)}" for name, file in files]
    return values


def _stored(place: str | Path, root: Path) -> str:
    """Relative for what lies in the workspace, so that it can be moved or copied. A link stays a link."""
    path = Path(place).expanduser()
    path = path.parent.resolve() / path.name if path.is_symlink() else path.resolve()
    return f"./{path.relative_to(root)}" if path.is_relative_to(root) else str(path)


def _is_alias(weights: str) -> bool:
    return weights == CHAMPION or (is_registered(weights) and "@" in weights)


def _pinned(weights: str, settings: Settings, root: Path) -> str:
    if not is_registered(weights):
        if (path := local_weights(weights)).resolve().is_relative_to(root / "out"):
            raise UsageError(f"train.weights: this run would replace {weights}. Give champion or models:/NAME/VERSION.")
        return _stored(path, root)
    from skypicket.release.connection import connect
    from skypicket.release.registry import Registry
    from skypicket.release.starting_weights import pinned_address

    if not root.is_dir() and not os.environ.get("MLFLOW_TRACKING_URI"):
        raise UsageError(
            f"train.weights is {weights}, but the workspace is new and has no models. Give a bundle folder."
        )
    with connect(tracking_uri(root)) as client:
        return pinned_address(weights, Registry(client, settings.registry.name))
