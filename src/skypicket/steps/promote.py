"""Give the registered version the `champion` alias, if it beats the version that holds it."""

from pathlib import Path

from skypicket.config.settings import RegistrySettings
from skypicket.progress import say
from skypicket.records import digest_of, read_json, write_json
from skypicket.release.comparison import Verdict, compare
from skypicket.release.location import CHAMPION
from skypicket.release.registry import BUNDLE_TAG, Version
from skypicket.runtime.errors import SkypicketError
from skypicket.steps.context import Context
from skypicket.steps.graph import PROMOTION, REGISTRATION

KEPT_OUT_TAG = "not_promoted"
CONTEST_TAG = "last_contest"


def run(context: Context, settings: RegistrySettings, data: Path, dataset: Path, registration: Path, out: Path) -> None:
    registry, registered = context.registry, read_json(registration / REGISTRATION)
    challenger = registry.get(str(registered["version"]))
    if challenger is None or challenger.tags.get(BUNDLE_TAG) != registered["bundle"]:
        raise SkypicketError(
            f"Version {registered['version']} of {settings.name} is no longer in the registry. "
            "To register it again, run `dvc repro --force --downstream register` in the workspace."
        )
    champion = registry.get(CHAMPION)
    if champion and champion.number == challenger.number:
        verdict = Verdict(True, "It was already the champion.")
    else:
        verdict = _contest(context, champion, challenger, data, dataset)
    holder = challenger if verdict.challenger_wins or champion is None else champion
    if not champion or champion.number != challenger.number:
        say(f"Version {holder.number} is the champion of {settings.name}.")
    outcome = {"promoted": verdict.challenger_wins, "champion": holder.number, "reason": verdict.reason}
    write_json(out / PROMOTION, {"name": settings.name, "version": challenger.number, **outcome})


def _contest(context: Context, champion: Version | None, challenger: Version, data: Path, dataset: Path) -> Verdict:
    registry, loaded = context.registry, context.load_dataset(dataset, data)
    contest = digest_of([champion and champion.tags.get(BUNDLE_TAG), loaded.digest, context.code_hash])
    if challenger.tags.get(CONTEST_TAG) == contest:
        return Verdict(False, challenger.tags[KEPT_OUT_TAG])
    context.run.set_tags({"challenger": challenger.number, "champion": champion and champion.number})
    if champion is None:
        verdict = Verdict(True, "There was no champion yet.")
    else:
        verdict = compare(registry.bundle(champion), registry.bundle(challenger), loaded)
    if verdict.challenger_wins:
        if registry.get(CHAMPION) != champion:
            raise SkypicketError("The champion changed while the two were being scored. Run again to face the new one.")
        registry.set_alias(CHAMPION, challenger)
    else:
        registry.set_tag(challenger, KEPT_OUT_TAG, verdict.reason)
        registry.set_tag(challenger, CONTEST_TAG, contest)
    context.pipeline_run.set_tags({"version": challenger.number, "promoted": verdict.challenger_wins})
    context.run.set_tags({"promoted": verdict.challenger_wins, "reason": verdict.reason})
    return verdict
