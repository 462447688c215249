"""Which candidate ships."""

from collections.abc import Sequence

from skypicket.records import Record
from skypicket.runtime.errors import SkypicketError

MEASURABLY_FASTER = 0.9  # of the time; anything closer is a tie
BASELINE, PRUNED, DISTILLED = "baseline", "pruned", "distilled"
# Ties go to the earlier. FP16 costs a CPU nothing, and is much faster if the bundle later meets a GPU.
PRECISIONS = ("fp16", "fp32", "int8")


def decide(
    candidates: Sequence[Record], baseline_map50: float, tolerance: float, budget_ms: float | None
) -> tuple[Record, str]:
    """The fastest candidate within the tolerance and the budget, and a sentence that says why."""
    sound = sorted(
        (each for each in candidates if "fault" not in each),
        key=lambda each: (each["stage"] != BASELINE, PRECISIONS.index(each["precision"])),
    )
    if not sound:
        faults = "".join(f"\n  {each['name']}: {each['fault']}" for each in candidates)
        raise SkypicketError(f"Every export is refused. Try others in export.precisions.{faults}")
    # Rounding alone must not refuse the unpruned model, so its most accurate float export always qualifies.
    safest = max(filter(_is_plain, sound), key=lambda each: each["val"]["map50"], default=None)
    accurate = [each for each in sound if each is safest or each["val"]["map50"] >= baseline_map50 - tolerance]
    affordable = [each for each in accurate if budget_ms is None or each["frame_ms"] <= budget_ms]
    if not affordable:
        raise SkypicketError(_refusal(sound, accurate, baseline_map50, budget_ms))
    fastest = min(each["frame_ms"] for each in affordable)
    chosen = next(each for each in affordable if fastest >= MEASURABLY_FASTER * each["frame_ms"])
    ships = f"{chosen['name']} ships, at val mAP50 {chosen['val']['map50']:.3f}"
    if not _is_plain(chosen):
        plain_ms = min((each["frame_ms"] for each in sound if _is_plain(each)), default=None)
        faster = f", and {plain_ms / chosen['frame_ms']:.1f} times as fast" if plain_ms else ""
        return chosen, f"{ships} against {baseline_map50:.3f} uncompressed{faster}."
    if all(map(_is_plain, candidates)):
        return chosen, f"{ships}."
    return chosen, f"Compression did not pay: nothing was both faster and within {tolerance:g} of val mAP50. {ships}."


def _is_plain(candidate: Record) -> bool:
    return bool(candidate["stage"] == BASELINE and candidate["precision"] != "int8")


def _refusal(
    sound: Sequence[Record], accurate: Sequence[Record], baseline_map50: float, budget_ms: float | None
) -> str:
    def describe(candidates: Sequence[Record]) -> str:
        best = min(candidates, key=lambda each: each["frame_ms"])
        return f"{best['name']}, at {best['frame_ms']:.2f} ms and val mAP50 {best['val']['map50']:.3f}"

    if budget_ms and all(each["frame_ms"] > budget_ms for each in sound):
        return (
            f"No export meets the budget of {budget_ms:g} ms. The fastest is {describe(sound)}. "
            "Run again if the target was busy, or raise target.latency_ms."
        )
    within = f" The best within the tolerance is {describe(accurate)}." if accurate else ""
    cure = (
        "Raise distill.share, export.tolerance or target.latency_ms." if budget_ms else "Add fp16 to export.precisions."
    )
    goal = f"meets the budget of {budget_ms:g} ms" if budget_ms else "stays"
    return (
        f"No export {goal} within export.tolerance of val mAP50 {baseline_map50:.3f}.{within} "
        f"The fastest of all is {describe(sound)}. {cure}"
    )
