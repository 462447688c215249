"""A study's table as text cells, in percent as the papers give it."""

from collections.abc import Sequence

from skypicket.records import Record

HEADINGS = ("Model", "P", "R", "F1", "mAP50", "mAP50-95", "Δ mAP50", "Verdict", "M params", "GFLOPs", "MB", "ms")


def table_cells(rows: Sequence[Record]) -> list[list[str]]:
    return [
        [
            row["model"],
            *(f"{100 * row[measure]:.1f}" for measure in ("precision", "recall", "f1")),
            _with_margin(row, "map50"),
            _with_margin(row, "map50_95"),
            _with_margin(row, "difference", sign="+"),
            row["verdict"],
            *(_costs(row) if "parameters" in row else ["–"] * 4),
        ]
        for row in rows
    ]


def describe_study(study: Record) -> str:
    device, seeds = study["device"], len(study["seeds"])
    method = (
        f"the mean of {seeds} seeds of {study['steps']} steps each, ± its 95% interval. Δ is paired by seed, and its "
        "intervals allow for the number of comparisons. They cover training noise, not the choice of images."
        if seeds > 1
        else f"one seed of {study['steps']} steps, which cannot tell a gain from noise. Add seeds for a verdict."
    )
    return (
        f"{'Synthetic data. ' if study['synthetic'] else ''}"
        f"Percent on {study['images']} {study['split']} images: {method} "
        "GFLOPs are at 640×640, and MB in FP16. "
        f"ms is the median whole frame on {study['rows'][0]['backend']}, "
        f"with {device['processor']} (cores: {device['cores']})."
    )


def _costs(row: Record) -> list[str]:
    return [f"{row['parameters'] / 1e6:.3f}", f"{row['gflops']:.2f}", f"{row['size_mb']:.2f}", f"{row['frame_ms']:.1f}"]


def _with_margin(row: Record, key: str, sign: str = "") -> str:
    if row[key] is None:
        return "–"
    margin = row[f"{key}_margin"]
    return f"{100 * row[key]:{sign}.1f}" + ("" if margin is None else f" ± {100 * margin:.1f}")
