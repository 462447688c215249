"""Export each stage in each precision, and make the best of them on val the release bundle."""

import shutil
import tempfile
from importlib.metadata import version
from pathlib import Path

from skypicket.config.settings import CompressionSettings
from skypicket.data.dataset import HELD_OUT
from skypicket.data.drift import profile_of
from skypicket.data.footage import mined_videos
from skypicket.devices.archive import write_runtime
from skypicket.devices.target import Target
from skypicket.export.alert_tuning import with_tuned_alerts
from skypicket.export.builder import BundleBuilder
from skypicket.export.candidates import Stage
from skypicket.export.decision import BASELINE, DISTILLED, PRUNED, decide
from skypicket.models.size import measure_size
from skypicket.models.storage import UNPRUNED_WEIGHTS, load_network, save_network
from skypicket.models.trained import DISTILLATION_CURVES, TRAINING_RECORD
from skypicket.progress import say
from skypicket.records import Record, read_json
from skypicket.release.tracking import metric_name, score_metrics
from skypicket.runtime.bundle import RUNTIME, Bundle
from skypicket.steps.context import Context
from skypicket.steps.graph import DISTILLATION, PRUNING

RECORDED_PACKAGES = ("skypicket", "torch", "ultralytics-opencv-headless", "onnx", "onnxruntime", "openvino", "numpy")


def run(context: Context, settings: CompressionSettings, data: Path, dataset: Path, distilled: Path, out: Path) -> None:
    loaded, export, training = (
        context.load_dataset(dataset, data),
        settings.export,
        read_json(distilled / TRAINING_RECORD),
    )
    context.run.log_params(export.model_dump() | settings.target.model_dump())
    target = Target(settings.target, loaded)
    builder = BundleBuilder.for_target(loaded, training["input_hw"], target, export)
    threshold = None if export.threshold == "auto" else export.threshold
    stages = {BASELINE: Stage(BASELINE, load_network(distilled, unpruned=True), builder, threshold)}
    if (distilled / PRUNING).exists():
        stages[DISTILLED] = Stage(DISTILLED, load_network(distilled), builder, threshold)
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        candidates = [each for stage in stages.values() for each in stage.candidates(export.precisions, folder)]
        timings = target.time({each["name"]: folder / each["name"] for each in candidates if "fault" not in each})
        candidates = [each | timings.get(each["name"], {}) for each in candidates]
        _log_candidates(context, candidates)
        chosen, reason = decide(candidates, stages[BASELINE].val["map50"], export.tolerance, settings.target.latency_ms)
        for source in (distilled, folder / chosen["name"]):
            shutil.copytree(source, out, dirs_exist_ok=True)
    lineage = {
        "data_hash": loaded.digest,
        "data_profile": profile_of(loaded),
        "mined_videos": mined_videos(loaded),
        "synthetic_data": loaded.synthetic,
        "training": training,
        "distillation": read_json(distilled / DISTILLATION) if chosen["stage"] == DISTILLED else None,
        "export": {
            "code_hash": context.code_hash,
            "settings": export.model_dump(),
            "target": settings.target.model_dump() | target.machine,
            "stages": _stage_table(stages, candidates, distilled),
            "candidates": candidates,
            "chosen": chosen["name"],
            "reason": reason,
        },
        "packages": {name: version(name) for name in RECORDED_PACKAGES},
    }
    bundle = Bundle.open(out)
    if chosen["stage"] == BASELINE:
        save_network(stages[BASELINE].network, out)
        for name in (UNPRUNED_WEIGHTS, PRUNING, DISTILLATION, DISTILLATION_CURVES):
            (out / name).unlink(missing_ok=True)
    write_runtime(out / RUNTIME)
    shutil.copy(dataset / HELD_OUT, out)
    bundle = bundle.resealed(lineage=lineage)
    if settings.field.clips:
        bundle = with_tuned_alerts(bundle, Path(settings.field.clips), settings.data)
    context.run.set_tags({"bundle_hash": bundle.digest, "chosen": chosen["name"], "reason": reason})
    context.run.log_metrics({"threshold": bundle.threshold, **score_metrics("val", chosen["val"])})
    say(f"Exported {bundle.model} at {bundle.input_hw[1]}×{bundle.input_hw[0]}, and timed it on {target}. {reason}")


def _log_candidates(context: Context, candidates: list[Record]) -> None:
    for each in candidates:
        if "fault" in each:
            say(f"{each['name']} is refused: {each['fault']}", "yellow")
        else:
            figures = {"frame_ms": each["frame_ms"], "val_map50": each["val"]["map50"]}
            context.run.log_metrics({metric_name(key, each["name"]): value for key, value in figures.items()})


def _stage_table(stages: dict[str, Stage], candidates: list[Record], distilled: Path) -> list[Record]:
    """PyTorch's scores, and the faster float export's time. Distillation changes no width, and so no time."""
    rows = []
    for name, stage in stages.items():
        floats = [each for each in candidates if each["stage"] == name and each["precision"] != "int8"]
        frame_ms = min((each["frame_ms"] for each in floats if "frame_ms" in each), default=None)
        cost = measure_size(stage.network, stage.builder.input_hw) | {"frame_ms": frame_ms}
        scored = {PRUNED: read_json(distilled / PRUNING)} if name == DISTILLED else {}
        for title, scores in {**scored, name: stage.val}.items():
            rows.append({"stage": title, **cost, "map50": scores["map50"], "map50_95": scores["map50_95"]})
    return rows
