"""Give the registered version the `champion` alias, if it beats the version that holds it."""

import json
from pathlib import Path

from skypicket.config.policy import read_policy
from skypicket.config.settings import AcceptanceSettings
from skypicket.progress import say
from skypicket.records import digest_of, read_json, write_json
from skypicket.release.aliases import LONGEST_REASON
from skypicket.release.promotion import Referee, promote
from skypicket.release.tracking import OUTCOME_TAG
from skypicket.release.verdict import Verdict
from skypicket.runtime.bundle import BUNDLE_TAG, Bundle
from skypicket.runtime.errors import SkypicketError
from skypicket.steps.context import Context
from skypicket.steps.graph import PROMOTION, REGISTRATION


def run(
    context: Context, settings: AcceptanceSettings, data: Path, dataset: Path, registration: Path, out: Path
) -> None:
    registry, registered = context.registry, read_json(registration / REGISTRATION)
    challenger = registry.get(str(registered["version"]))
    if challenger is None or challenger.tags.get(BUNDLE_TAG) != registered["bundle"]:
        raise SkypicketError(
            f"Version {registered['version']} of {registry.name} is no longer in the registry. "
            "To register it again, run `dvc repro --force --downstream register` in the workspace."
        )
    loaded, policy = context.load_dataset(dataset, data), read_policy(settings.policy)

    def compare_both(champion: Bundle, challenger: Bundle) -> Verdict:
        from skypicket.release.comparison import compare  # a rerun with nothing to judge need not load it

        verdict = compare(champion, challenger, loaded, settings.targets, policy)
        context.run.log_metrics(verdict.figures)
        return verdict

    identity = digest_of([loaded.digest, context.code_hash, [each.model_dump() for each in settings.targets]])
    outcome = promote(
        registry, challenger.number, Referee(policy, [each.device for each in settings.targets], compare_both, identity)
    )
    if registry.get(str(challenger.number)) != challenger:
        context.run.set_tags(outcome)
    if run := context.open_pipeline_run():
        run.set_tags({OUTCOME_TAG: json.dumps(outcome | {"reason": outcome["reason"][:LONGEST_REASON]})})
    state = "is the champion" if outcome["promoted"] else "is not promoted"
    say(f"Version {challenger.number} {state}. {outcome['reason']}")
    write_json(out / PROMOTION, outcome)
