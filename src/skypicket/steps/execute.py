"""Calling a step. DVC and Kubeflow both come through here."""

import importlib
import shutil
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from skypicket.config.settings import Settings
from skypicket.release.connection import connect
from skypicket.release.tracking import Tracker
from skypicket.steps.code_version import code_hash
from skypicket.steps.context import Context
from skypicket.steps.graph import STEPS


@dataclass(frozen=True)
class PipelineRun:
    settings: Settings
    tracking_uri: str
    key: str  # shared by the steps of one run


def execute(name: str, pipeline: PipelineRun, out: Path, scratch: Path, **arguments: Any) -> None:
    """`arguments` are the step's input folders, and `model` for a step that runs once per model."""
    step = STEPS[name]
    function = importlib.import_module(f"skypicket.steps.{name}").run
    if step.settings:
        arguments["settings"] = getattr(pipeline.settings, step.settings)
    title = f"{name} {arguments['model']}" if step.per_model else name
    out.mkdir(parents=True, exist_ok=True)
    with connect(pipeline.tracking_uri) as client:
        tracker = Tracker(client, pipeline.settings, pipeline.key)
        with ExitStack() as stack:
            function(Context(tracker, stack, title, scratch, code_hash(name)), out=out, **arguments)
        if name == list(STEPS)[-1] and (run := tracker.open_pipeline_run()):
            run.end()
    shutil.rmtree(scratch, ignore_errors=True)
