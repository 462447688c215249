"""A run's first task, which no cache answers for: it fixes the data, the code and the starting weights."""

import json
import tempfile
from pathlib import Path

from skypicket.config.parsing import with_values
from skypicket.config.policy import BUILT_IN, read_policy
from skypicket.config.settings import Settings
from skypicket.data.files import listing
from skypicket.kubeflow.parameters import UNCHANGED, Parameters
from skypicket.kubeflow.source import PLACES, Source, data_path_in, places_in_repository, places_outside
from skypicket.progress import say
from skypicket.records import digest_of
from skypicket.release.connection import connect
from skypicket.release.location import CHAMPION, is_registered
from skypicket.release.registry import Registry
from skypicket.release.starting_weights import pinned_address
from skypicket.release.tracking import Tracker
from skypicket.runtime.errors import SkypicketError
from skypicket.steps.code_version import code_hash

ATTEMPT_TAG, STARTED = "attempt", "started"


def start_run(pipeline: str, parameters: Parameters, job: str) -> str:
    """The run as JSON, as Kubeflow would turn a dictionary's integers into floats. Or `UNCHANGED`.

    It holds nothing that is new each time, so that the cache can answer for later tasks.
    """
    settings = parameters.checked()
    with connect(parameters.tracking_uri) as client:
        tracker, job_tag = Tracker(client, settings, ""), parameters.job_tag(job)
        try:
            run = _resolve(pipeline, parameters, tracker, job_tag)
        except SkypicketError as error:
            tracker.note("refused", {job_tag: STARTED, "error": str(error)[:2000]}, "FAILED")
            raise
        if run == UNCHANGED:
            tracker.note("skipped", {job_tag: UNCHANGED}, "FINISHED")
    return run


def _resolve(pipeline: str, parameters: Parameters, tracker: Tracker, job_tag: str) -> str:
    client, settings = tracker.client, tracker.settings
    source = Source.resolve(parameters.data_repo, parameters.data_rev)
    if workspace := source.workspace_settings():
        parameters.refuse_to_drop(workspace)
    path = data_path_in(parameters.data_repo, parameters.data_path)
    hashes = {"data": source.hash_of(path)}
    hashes |= {key: source.hash_of(own) for step in PLACES for key, own in places_in_repository(settings, step).items()}
    if settings.accept.policy.startswith("/") or settings.accept.policy in BUILT_IN:
        hashes["accept.policy"] = digest_of(read_policy(settings.accept.policy).model_dump())
    # The policy is known by its content, above.
    outside = [listing(place) for place in places_outside(settings) if place != settings.accept.policy]
    attempt = digest_of([hashes, outside, settings.model_dump(), code_hash()])
    place = f"{path} of {source}" if source.commit else Path(source.repo, path)
    say(f"The data is {place}, with hash {hashes['data'][:12]}.")
    if pipeline == "retrain" and tracker.last_finished(ATTEMPT_TAG) == attempt:
        say("The data, settings and code are as they were in the last finished run, so there is nothing to do.")
        return UNCHANGED
    if policy := places_in_repository(settings, "promote").get("accept.policy"):
        with tempfile.TemporaryDirectory() as folder:
            read_policy(str(source.fetch(policy, Path(folder))))  # fails now, not after training
    settings = _with_pinned_weights(settings, Registry(client, settings.registry.name), warm=pipeline == "retrain")
    key = digest_of([pipeline, attempt, settings.train.weights, parameters.study])
    provenance = {"dvc_data_hash": hashes["data"], "commit": source.commit} if source.commit else {}
    run = Tracker(client, settings, key).pipeline_run({})
    run.set_tags({job_tag: STARTED, **provenance, **({} if parameters.study else {ATTEMPT_TAG: attempt})})
    fields = {"settings": settings.model_dump(), "tracking_uri": parameters.tracking_uri, "key": key}
    return json.dumps(fields | {"provenance": provenance, "source": vars(source), "data_path": path})


def _with_pinned_weights(settings: Settings, registry: Registry, warm: bool) -> Settings:
    weights = settings.train.weights or (CHAMPION if warm and registry.get(CHAMPION) else None)
    if not weights or not is_registered(weights):
        return settings
    return with_values(settings, {"train.weights": pinned_address(weights, registry)}, "the champion")
