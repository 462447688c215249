"""How every pipeline begins."""

from typing import Any

from kfp import dsl

from components import steps
from components.configure import configure


def start(data_uri: str, tracking_uri: str, profile: str, overrides: list[str], study: str = "") -> dict[str, Any]:
    """Check the settings and the data. Returns the arguments that most steps take."""
    configured = configure(profile=profile, overrides=overrides, tracking_uri=tracking_uri, study=study)
    run = configured.set_caching_options(False).output
    data = dsl.importer(artifact_uri=data_uri, artifact_class=dsl.Dataset, reimport=True).output
    return {"run": run, "data": data, "dataset": steps.validate(run=run, data=data).output}
