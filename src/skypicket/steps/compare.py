"""Set a study's cells side by side, and say which differences are more than noise."""

import tempfile
from contextlib import suppress
from pathlib import Path

from skypicket.ablation.external import score_external
from skypicket.ablation.table import build_rows
from skypicket.config.settings import ExportSettings, StudySettings, TargetSettings
from skypicket.data.dataset import Dataset
from skypicket.devices.target import Target
from skypicket.export.builder import BundleBuilder
from skypicket.models.size import measure_size
from skypicket.models.storage import load_network
from skypicket.models.trained import TRAINING_RECORD
from skypicket.progress import track
from skypicket.records import Record, read_json
from skypicket.release.tracking import metric_name
from skypicket.reports.study_report import write_study
from skypicket.runtime.backends import installed_backends
from skypicket.runtime.bundle import Bundle
from skypicket.runtime.detector import Detector
from skypicket.runtime.errors import SkypicketError
from skypicket.runtime.host import describe_host
from skypicket.runtime.measure import compare
from skypicket.steps.context import Context
from skypicket.steps.graph import CELL_SCORES

LOGGED = ("map50", "map50_margin", "map50_95", "difference", "difference_margin", "frame_ms")


def run(context: Context, sections: StudySettings, data: Path, dataset: Path, cells: Path, out: Path) -> None:
    """`cells` holds a folder MODEL/SEED for each cell."""
    loaded, settings = context.load_dataset(dataset, data), sections.ablation
    context.run.log_params(settings.model_dump())
    folders = {model: [cells / model / str(seed) for seed in settings.seeds] for model in settings.models}
    records = [read_json(folder / TRAINING_RECORD) for row in folders.values() for folder in row]
    plans = {(record["steps"], *record["input_hw"], record["tile"], record["batch"]) for record in records}
    if len(plans) > len({record["tile"] for record in records}) or len({plan[:3] for plan in plans}) > 1:
        raise SkypicketError(
            "The cells differ in steps, batch or input size, as they ran on different hardware. "
            "Set train.batch and train.image_size, and run the study again."
        )
    trained = {model: [read_json(folder / CELL_SCORES) for folder in row] for model, row in folders.items()}
    costs = _costs({model: row[0] for model, row in folders.items()}, loaded)
    rows = build_rows(trained, score_external(settings, sections.data, loaded), costs)
    study = {"name": settings.name, "split": settings.split, "images": len(loaded.split(settings.split))}
    study |= {"seeds": settings.seeds, "steps": records[0]["steps"], "synthetic": loaded.synthetic}
    write_study({**study, "data_hash": loaded.digest, "device": describe_host(), "rows": rows}, out)
    figures = {metric_name(key, row["model"]): row[key] for row in rows for key in LOGGED if row.get(key) is not None}
    context.run.log_metrics(figures)
    context.run.set_tags({metric_name("verdict", row["model"]): row["verdict"] for row in rows})
    for file in sorted(out.iterdir()):
        context.pipeline_run.log_file(file)


def _costs(folders: dict[str, Path], dataset: Dataset) -> dict[str, Record]:
    """Size, and frame time of the exported ONNX, from one cell of each model."""
    sizes, bundles = {}, {}
    height, width = read_json(next(iter(folders.values())) / TRAINING_RECORD)["input_hw"]
    builder = BundleBuilder(dataset, (height, width), ExportSettings().nms_iou)
    with tempfile.TemporaryDirectory() as scratch:
        for model, folder in track(folders.items(), "Exporting for timing", len(folders)):
            network, threshold = load_network(folder), read_json(folder / CELL_SCORES)["threshold"]
            bundles[model], sizes[model] = (
                builder.build(network, "fp32", threshold, Path(scratch, model)),
                measure_size(network),
            )
        detectors = _on_one_backend(bundles)
    times = compare(detectors, Target(TargetSettings(), dataset).images)
    return {
        model: sizes[model] | {"frame_ms": ms, "backend": detectors[model].backend_name} for model, ms in times.items()
    }


def _on_one_backend(bundles: dict[str, Bundle]) -> dict[str, Detector]:
    """The baseline's fastest, or else the first that every model passes on."""
    fastest = Detector.from_bundle(next(iter(bundles.values()))).backend_name
    for backend in dict.fromkeys([fastest, *installed_backends()]):
        with suppress(SkypicketError):
            return {model: Detector.from_bundle(bundle, backend=backend) for model, bundle in bundles.items()}
    raise SkypicketError("No one back end runs every model of the study, so their times cannot be compared.")
