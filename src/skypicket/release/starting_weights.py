"""What the `train.weights` setting points to."""

from pathlib import Path

from skypicket.release.location import CHAMPION, is_registered, local_weights, parse_model_uri
from skypicket.release.registry import Registry, Version


def registered_weights(weights: str, own: Registry) -> tuple[Registry, Version]:
    name, reference = (own.name, CHAMPION) if weights == CHAMPION else parse_model_uri(weights)
    registry = Registry(own.client, name)
    return registry, registry.require(reference)


def pinned_address(weights: str, own: Registry) -> str:
    """By number, so that promoting the result does not make its own training stale."""
    registry, version = registered_weights(weights, own)
    return f"models:/{registry.name}/{version.number}"


def locate_weights(weights: str, own: Registry) -> Path:
    """A `.pt` file or a bundle folder."""
    if is_registered(weights):
        registry, version = registered_weights(weights, own)
        return registry.bundle(version).folder
    return local_weights(weights)
