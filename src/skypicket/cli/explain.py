"""`skypicket explain`."""

from pathlib import Path
from typing import Annotated

import typer

from skypicket.cli.options import Images, Model, RegistryWorkspace


def explain(
    model: Model,
    source: Images,
    save: Annotated[Path, typer.Option(metavar="DIR", help="Where the pictures are written.")],
    against: Annotated[str | None, typer.Option(metavar="MODEL", help="A second model, drawn on the right.")] = None,
    class_name: Annotated[str | None, typer.Option("--class", metavar="NAME", help="Explain only this class.")] = None,
    workspace: RegistryWorkspace = None,
) -> None:
    """Draw Grad-CAM maps of what a model looks at."""
    import numpy as np

    from skypicket.api import open_model
    from skypicket.cli.sources import ImageSource
    from skypicket.runtime.images import write_image

    images = ImageSource(source, save)
    bundles = [(address, open_model(address, workspace)) for address in filter(None, (model, against))]
    from skypicket.reports.explanation import Explainer

    explainers = [Explainer(bundle, f"{bundle.model}: {address}", class_name) for address, bundle in bundles]
    for path, image in images.read("Explaining"):
        write_image(images.saved_as(path), np.hstack([explainer(image) for explainer in explainers]))
        print(images.saved_as(path), flush=True)
