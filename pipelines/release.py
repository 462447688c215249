"""Labelled images to a promoted model."""

from kfp import dsl

from components import steps
from components.configure import configure


@dsl.pipeline(name="skypicket-release")
def release(data_uri: str, tracking_uri: str, profile: str = "default", overrides: list[str] = []) -> dsl.Artifact:  # noqa: B006
    """Validate, train, export, test, register and promote a drone detector.

    Args:
        data_uri: The dataset's folder.
        tracking_uri: The MLflow server.
        profile: default, sample or paper.
        overrides: Settings as KEY=VALUE, such as train.minutes=10.
    """
    configured = configure(profile=profile, overrides=overrides, tracking_uri=tracking_uri)
    data = dsl.importer(artifact_uri=data_uri, artifact_class=dsl.Dataset, reimport=True).output
    run = configured.outputs["run"]
    common = {"run": run, "data": data, "dataset": steps.validate(run=run, data=data).output}
    with dsl.ParallelFor(configured.outputs["models"], name="each-model") as model:
        trained = steps.train(model=model, **common)
    selected = steps.select(trained=dsl.Collected(trained.output), **common)
    bundle = steps.export(selected=selected.output, **common).output
    evaluation = steps.evaluate(bundle=bundle, **common).output
    accepted = steps.accept(bundle=bundle, evaluation=evaluation, **common)
    registered = steps.register(run=run, bundle=bundle, evaluation=evaluation, acceptance=accepted.output)
    promoted = steps.promote(registration=registered.output, **common)
    for reads_live_state in (configured, accepted, registered, promoted):
        reads_live_state.set_caching_options(False)
    return promoted.output
