from typing import NamedTuple

from components.image import component


# Kubeflow reads the outputs' names from this annotation, which has to stand inline.
@component
def configure(profile: str, overrides: list[str], tracking_uri: str) -> NamedTuple("Run", run=str, models=list[str]):  # type: ignore[valid-type]
    """Check the settings before any work is done."""
    from skypicket.steps.kubeflow import configure_run

    return configure_run(profile, overrides, tracking_uri)
