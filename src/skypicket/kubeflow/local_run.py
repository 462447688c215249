"""Running a compiled pipeline on this machine, with `kfp.local`."""

import json
import os
import tempfile
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout
from kfp import components, local

from skypicket.kubeflow.local_log import only_messages
from skypicket.kubeflow.parameters import Parameters
from skypicket.kubeflow.pipelines import compile_pipeline
from skypicket.kubeflow.pods import Cluster
from skypicket.orphans import DRIVER
from skypicket.records import Record, digest_of, read_json
from skypicket.runtime.errors import SkypicketError
from skypicket.runtime.host import cache_folder


def run_locally(pipeline: str, parameters: Parameters, out: Path | None) -> Record:
    """The exit task's summary. The tasks' outputs are kept only in `out`. Runs for one model never overlap."""
    lock = FileLock(cache_folder() / "locks" / digest_of([parameters.tracking_uri, parameters.model_name]), timeout=0)
    try:
        with lock, tempfile.TemporaryDirectory(prefix="skypicket-") as temporary, only_messages():
            root = (out or Path(temporary)).resolve()
            compiled = compile_pipeline(pipeline, Cluster(at_once=1), Path(temporary, "pipeline.yaml"))
            earlier = set(root.glob("*"))
            os.environ[DRIVER] = str(os.getpid())
            local.init(runner=local.SubprocessRunner(use_venv=False), pipeline_root=str(root))
            with suppress(RuntimeError):  # the task has given its own message
                components.load_component_from_file(str(compiled))(**parameters.arguments())
            ends = [file for run in set(root.glob("*")) - earlier for file in run.glob("finish/executor_output.json")]
            if not ends:
                raise SkypicketError("The pipeline stopped before its exit task. The log above has the cause.")
            summary: Record = json.loads(read_json(ends[0])["parameterValues"]["Output"])
    except Timeout:
        raise SkypicketError(f"Another run of {parameters.model_name} is still going on this machine.") from None
    return summary | {"out": str(ends[0].parents[1]) if out else None}
