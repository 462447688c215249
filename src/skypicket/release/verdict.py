"""The rule by which a challenger wins."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from skypicket.config.policy import PromotionRules
from skypicket.records import Record

if TYPE_CHECKING:  # it loads SciPy
    from skypicket.evaluation.bootstrap import Difference

NO_WORSE_RISK = 0.05
BETTER_RISK = 0.04  # AP is skewed in few groups, so the stated 5% needs a little to spare
Outcome = Literal["wins", "loses", "needs approval"]


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    reason: str
    figures: Record = field(default_factory=dict)


def decide(
    overall: Difference,
    slices: Mapping[str, Difference],
    new_classes: Sequence[str],
    time_saved: Callable[[], float],
    rules: PromotionRules,
) -> Verdict:
    """`time_saved` gives the challenger's share, and is called only if it matters."""
    scores = f"mAP50 {overall.after:.3f} against the champion's {overall.before:.3f}, over {overall.groups} test groups"
    if overall.groups < rules.fewest_groups or overall.error == float("inf"):
        if not overall.gain and not new_classes and time_saved() < rules.faster_by:
            return Verdict("loses", f"It ties: {scores}.")
        return Verdict("needs approval", f"There are too few independent clips or images to judge: {scores}.")
    lowest = overall.bound(NO_WORSE_RISK)
    scores += f", and with {1 - NO_WORSE_RISK:.0%} confidence the difference is no lower than {lowest:+.3f}"
    figures = {"champion_map50": overall.before, "challenger_map50": overall.after, "lowest_gain": lowest}
    if lowest < -rules.margin:
        if overall.bound(1 - NO_WORSE_RISK) < 0:
            return Verdict("loses", f"It is worse: {scores}.", figures)
        cure = f"The policy allows {-rules.margin:+.3f}. More test clips would narrow the doubt."
        return Verdict("loses", f"It may be worse: {scores}. {cure}", figures)
    doubt = None
    for name, own in slices.items():
        drop = f"worse on {name}: mAP50 {own.after:.3f} against {own.before:.3f}"
        if own.gain < -rules.slice_margin and own.bound(1 - NO_WORSE_RISK) < 0:
            return Verdict("loses", f"It is {drop}.", figures)
        if own.gain < -rules.unproven_slice_margin:
            doubt = f"It may be {drop}, over too few groups ({own.groups}) to tell."
    if overall.bound(BETTER_RISK) > 0:
        reason = f"It is better: {scores}."
    elif new_classes:
        reason = f"It adds {', '.join(new_classes)}, and is no worse on the rest: {scores}."
    else:
        figures["time_saved"] = saved = time_saved()
        if saved < rules.faster_by:
            return Verdict("loses", f"It ties, and is not {rules.faster_by:.0%} faster: {scores}.", figures)
        reason = f"It is {saved:.0%} faster and no worse: {scores}."
    return Verdict("needs approval", f"{reason} {doubt}", figures) if doubt else Verdict("wins", reason, figures)
