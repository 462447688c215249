"""Write the repository's generated files: `python -m pipelines.generate`."""

from pathlib import Path

from kfp.compiler import Compiler

from pipelines.ablation import ablation
from pipelines.release import release
from skypicket.config.params_file import PARAMS, write_params
from skypicket.config.parsing import from_profile
from skypicket.workspace.layout import PIPELINE
from skypicket.workspace.pipeline_file import render_pipeline


def generate(root: Path) -> None:
    (root / "pipelines").mkdir(exist_ok=True)
    for name, pipeline in (("release", release), ("ablation", ablation)):
        Compiler().compile(pipeline, str(root / f"pipelines/{name}.yaml"))
    (root / PIPELINE).write_text(render_pipeline(with_sample=True), encoding="utf-8")
    (root / PARAMS).unlink(missing_ok=True)
    write_params(root / PARAMS, from_profile("sample"))


if __name__ == "__main__":
    generate(Path(__file__).parents[1])
