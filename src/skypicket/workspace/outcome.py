"""What a finished run produced."""

from pathlib import Path

from skypicket.records import Record, read_json
from skypicket.release.location import tracking_uri, without_password
from skypicket.runtime.bundle import Bundle
from skypicket.steps.graph import ACCEPTANCE, METRICS, PROMOTION
from skypicket.workspace.layout import output_of


def read_outcome(root: Path) -> Record:
    bundle = Bundle.open(root / output_of("export"))
    metrics = root / output_of("evaluate") / METRICS
    return read_json(root / output_of("promote") / PROMOTION) | {
        "model": bundle.model,
        "synthetic": bundle.lineage["synthetic_data"],
        "test": read_json(metrics),
        "frame_ms": read_json(root / output_of("accept") / ACCEPTANCE)["p50_ms"],
        "bundle": str(bundle.folder),
        "report": str(metrics),
        "workspace": str(root),
        "tracking_uri": without_password(tracking_uri(root)),
    }
