"""What each DVC stage runs, with the workspace as the current folder."""

import platform
from pathlib import Path

from skypicket.config.params_file import PARAMS, read_params
from skypicket.config.parsing import parse_yaml, suggest
from skypicket.orphans import exit_with_parent
from skypicket.records import digest_of
from skypicket.release.location import tracking_uri
from skypicket.runtime.errors import UsageError
from skypicket.steps.graph import DATA, STEPS
from skypicket.workspace.layout import DATA_POINTER, FINGERPRINTED, PRIVATE, input_from, output_of


def run_stage(name: str, cell: list[str], data: Path) -> None:
    exit_with_parent()
    if not Path(PARAMS).is_file():
        raise UsageError(f"There is no {PARAMS} here. Run `dvc repro` in a workspace, or `skypicket run` to make one.")
    settings = read_params(Path(PARAMS))
    if name in FINGERPRINTED:
        from skypicket.workspace.fingerprints import write_fingerprints

        write_fingerprints(name, settings)
    elif name == "sample":
        from skypicket.steps import sample

        sample.run(output_of(name))
    elif name in STEPS:
        from skypicket.steps.execute import PipelineRun, execute

        inputs = {
            argument: data if source == DATA else input_from(source, cell)
            for argument, source in STEPS[name].inputs.items()
        }
        out = output_of(name, settings.ablation.name) if name == "compare" else output_of(name, *cell)
        # One run at a time uses a workspace, so its path can be the key.
        key = digest_of([platform.node(), str(Path.cwd())])
        pipeline = PipelineRun(settings, tracking_uri(Path()), key, _source() if name == "register" else {})
        execute(name, pipeline, out, PRIVATE / out, cell, **inputs)
    else:
        raise UsageError(f"There is no step {name!r}. {suggest(name, STEPS)}")


def _source() -> dict[str, str]:
    from skypicket.workspace.history import head_commit

    found = {"commit": head_commit(Path())}
    if Path(DATA_POINTER).exists():
        found["dvc_data_hash"] = parse_yaml(Path(DATA_POINTER), DATA_POINTER)["outs"][0]["md5"]
    return {key: value for key, value in found.items() if value}
