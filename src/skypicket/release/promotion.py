"""Promotion, approval, override and rollback. Models are scored outside the lock, and the result is applied inside."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from skypicket.acceptance.gates import judge
from skypicket.config.policy import Policy
from skypicket.records import Record, digest_of
from skypicket.release.aliases import ROLLED_BACK, ROLLED_BACK_TAG, STATUS_TAG, audit_trail, changing
from skypicket.release.location import CHAMPION, PREVIOUS
from skypicket.release.registration import EVIDENCE_TAG, FAILED_TAG, WEIGHTS_TAG, stored_acceptance
from skypicket.release.registry import Registry, Version
from skypicket.release.verdict import Verdict
from skypicket.runtime.bundle import BUNDLE_TAG, Bundle
from skypicket.runtime.errors import SkypicketError, UsageError

CONTEST_TAG = "contest"
MOST_CONTESTS = 20


@dataclass(frozen=True)
class Referee:
    policy: Policy
    targets: Sequence[str]  # the addresses on which a challenger must have been accepted
    compare: Callable[[Bundle, Bundle], Verdict]  # of the champion and the challenger
    identity: str | None = None  # of the data and code behind `compare`. With it, a lost contest is not held again
    has_data: bool = True  # without data, an approval rests on the last contest
    departure: str = ""  # how these terms differ from the model's usual ones, for the audit trail


def promote(registry: Registry, number: int, referee: Referee, *, approval: str | None = None) -> Record:
    """`approval` is a person's reason for letting through a version that waits for one."""
    for _ in range(MOST_CONTESTS):
        if any(entry["state"] == "pending" for entry in audit_trail(registry)):
            with changing(registry):  # finishes it
                pass
        champion, challenger = registry.get(CHAMPION), registry.require(str(number))
        if champion and champion.number == number:
            return _outcome(registry, number, Verdict("wins", "It was already the champion."))
        verdict, action = _judge(registry, champion, challenger, referee, approval), "promote"
        if approval and verdict.outcome == "needs approval":
            verdict, action = Verdict("wins", f"Approved: {approval.rstrip('.')}. {verdict.reason}"), "approve"
        if verdict.outcome != "wins":
            return _outcome(registry, number, verdict)
        with changing(registry) as aliases:
            holder, challenger = registry.get(CHAMPION), registry.require(str(number))
            if (holder and holder.number) == (champion and champion.number) and challenger.tags.get(
                STATUS_TAG
            ) != ROLLED_BACK:
                aliases.crown(action, challenger, f"{referee.departure} {verdict.reason}".strip())
                return _outcome(registry, number, verdict)
    raise SkypicketError(f"The champion of {registry.name} changed during each of {MOST_CONTESTS} contests. Run again.")


def override(registry: Registry, number: int, reason: str) -> Record:
    version = registry.require(str(number))
    registry.bundle(version)  # even an override needs intact files
    with changing(registry) as aliases:
        if not (champion := registry.get(CHAMPION)) or champion.number != number:
            aliases.crown("override", version, f"Override: {reason}")
    return _outcome(registry, number, Verdict("wins", f"Override: {reason}"))


def roll_back(registry: Registry, reason: str) -> Record:
    """Running it again after a failure, or twice at once, goes back only one step."""
    champion = registry.require(CHAMPION)
    with changing(registry) as aliases:
        last = aliases.trail[-1] if aliases.trail else {}
        moved = registry.require(CHAMPION).number != champion.number
        if (moved or aliases.recovered) and (last.get("action"), last.get("state")) == ("rollback", "done"):
            return {"name": registry.name, "champion": last["to"], "rolled_back": last["from"]}
        if moved:
            raise SkypicketError("The champion has just changed, so nothing was rolled back. See `skypicket status`.")
        previous = registry.get(PREVIOUS)
        if not previous or previous.number == champion.number:
            cure = "Choose one with `skypicket promote --version N --override --reason TEXT`."
            raise UsageError(f"{registry.name} has no earlier champion. {cure}")
        registry.bundle(previous)
        aliases.crown("rollback", previous, reason)
    return {"name": registry.name, "champion": previous.number, "rolled_back": champion.number}


def _judge(
    registry: Registry, champion: Version | None, challenger: Version, referee: Referee, approval: str | None
) -> Verdict:
    twins = [each for each in registry.versions() if each.tags.get(WEIGHTS_TAG) == challenger.tags.get(WEIGHTS_TAG)]
    if banned := next((each for each in twins if each.tags.get(STATUS_TAG) == ROLLED_BACK), None):
        why = f"These weights were rolled back as version {banned.number} ({banned.tags[ROLLED_BACK_TAG]})"
        return Verdict("loses", f"{why}, so only an override promotes them.")
    if failure := challenger.tags.get(FAILED_TAG):
        return Verdict("loses", f"It failed a later acceptance. {failure}")
    if champion and challenger.tags.get(STATUS_TAG) == "retired" and referee.identity:
        return Verdict("loses", "It was the champion, and has been replaced.")
    terms = digest_of(
        [champion and champion.tags.get(BUNDLE_TAG), challenger.tags.get(EVIDENCE_TAG), referee.policy.model_dump()]
    )[:16]
    last = json.loads(challenger.tags.get(CONTEST_TAG, "{}"))
    waiting = approval and not referee.has_data and last.get("outcome") == "needs approval"
    repeated = referee.identity and last.get("identity") == referee.identity[:16] and last["outcome"] != "wins"
    if last.get("terms") == terms and (waiting or repeated):
        return Verdict(last["outcome"], challenger.tags["verdict"])
    verdict = _contest(registry, champion, challenger, referee)
    contest = {"terms": terms, "identity": (referee.identity or "")[:16], "outcome": verdict.outcome}
    registry.set_tag(challenger, "verdict", verdict.reason[:2000])
    if verdict.outcome != "wins" and challenger.tags.get(STATUS_TAG) != "retired":
        registry.set_tag(challenger, STATUS_TAG, "not promoted" if verdict.outcome == "loses" else verdict.outcome)
    registry.set_tag(challenger, CONTEST_TAG, json.dumps(contest))
    return verdict


def _contest(registry: Registry, champion: Version | None, challenger: Version, referee: Referee) -> Verdict:
    bundle = registry.bundle(challenger)
    evidence = stored_acceptance(registry, challenger)
    failed = [str(gate) for gate in judge(bundle.digest, evidence, referee.policy) if not gate.passed]
    tested = {each["address"] for each in evidence["targets"]}
    if failed := failed + [f"It was not tested on {address}." for address in referee.targets if address not in tested]:
        return Verdict("loses", " ".join(["It does not meet the policy.", *failed]))
    verdict = (
        referee.compare(registry.bundle(champion), bundle)
        if champion
        else Verdict("wins", "There was no champion yet.")
    )
    if verdict.outcome == "wins" and referee.policy.promotion.manual_approval:
        return Verdict("needs approval", verdict.reason, verdict.figures)
    return verdict


def _outcome(registry: Registry, number: int, verdict: Verdict) -> Record:
    champion = registry.get(CHAMPION)
    return {
        "name": registry.name,
        "version": number,
        "promoted": verdict.outcome == "wins",
        "needs_approval": verdict.outcome == "needs approval",
        "champion": champion and champion.number,
        "reason": verdict.reason,
    }
