"""Models over several seeds, to a table of verdicts."""

from kfp import dsl

from components import steps
from components.configure import fan_out
from pipelines.start import start

CELLS_AT_ONCE = 4


@dsl.pipeline(name="skypicket-ablation")
def ablation(
    data_uri: str,
    tracking_uri: str,
    study: str = "lams",
    profile: str = "default",
    overrides: list[str] = [],  # noqa: B006
) -> dsl.Artifact:
    """Train every model of a study with every seed, and compare them.

    Args:
        data_uri: The dataset's folder.
        tracking_uri: The MLflow server.
        study: A built-in study, or models joined by commas with the baseline first.
        profile: default, sample or paper.
        overrides: Settings as KEY=VALUE, such as ablation.steps=2000.
    """
    common = start(data_uri, tracking_uri, profile, overrides, study)
    with dsl.ParallelFor(
        fan_out(run=common["run"], step="ablate").output, name="each-cell", parallelism=CELLS_AT_ONCE
    ) as run:
        trained = steps.ablate(**common | {"run": run})
        scored = steps.score(trained=trained.output, **common | {"run": run})
    compared = steps.compare(cells=dsl.Collected(scored.output), **common)
    compared.set_caching_options(False)  # it times the models on the machine that it runs on
    return compared.output
