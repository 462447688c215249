"""Kubeflow's own first tasks. They are two because `kfp.local` can loop only over a task's sole output."""

from components.image import component


@component
def configure(profile: str, overrides: list[str], tracking_uri: str, study: str) -> str:
    """Check the settings before any work is done."""
    from skypicket.steps.kubeflow import configure_run

    return configure_run(profile, overrides, tracking_uri, study)


@component
def fan_out(run: str, step: str) -> list[str]:
    """Copy the run for each model, or each model and seed."""
    from skypicket.steps.kubeflow import list_cells

    return list_cells(run, step)
