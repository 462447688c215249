"""What DVC cannot see for itself: our code, the starting weights, this machine and the registry."""

import os
from pathlib import Path

from skypicket.acceptance.requirements import stop_if_unfit
from skypicket.config.policy import read_policy
from skypicket.config.settings import Settings
from skypicket.data.files import listing
from skypicket.devices.connection import LOCAL
from skypicket.devices.target import describe_device
from skypicket.records import Record, digest_of, write_json
from skypicket.release.location import database_file, is_registered, local_weights, tracking_uri, without_password
from skypicket.runtime.bundle import BUNDLE_TAG, Bundle, file_digest
from skypicket.steps.code_version import code_hash
from skypicket.workspace.layout import FINGERPRINTED, PRIVATE, RELEASE_FINGERPRINT, fingerprint_of

REGISTRY_TOKEN = PRIVATE / "registry-token"


def write_fingerprints(stage: str, settings: Settings) -> None:
    """One file per step, in the current folder's workspace."""
    machine = {"device": describe_device(LOCAL), "backend": os.environ.get("SKYPICKET_BACKEND")}
    _renew_registry_token()
    outside = _for_a_release(settings, machine) if stage == RELEASE_FINGERPRINT else _for_a_study(settings, machine)
    for step in FINGERPRINTED[stage]:
        write_json(fingerprint_of(step), {"code": code_hash(step), **outside.get(step, {})})


def _for_a_study(settings: Settings, machine: Record) -> dict[str, Record]:
    external = filter(None, [*(file for _, file in settings.ablation.prediction_files), settings.ablation.annotations])
    return {"compare": {**machine, "predictions": [listing(str(file)) for file in external]}}


def _for_a_release(settings: Settings, machine: Record) -> dict[str, Record]:
    uri, addresses = tracking_uri(Path()), [each.device for each in settings.acceptance.targets]
    # Asking now finds a device that is off before any training, and not after it.
    remote = {settings.target.device, *addresses} - {LOCAL}
    devices = {LOCAL: machine["device"]} | {address: describe_device(address) for address in remote}
    policy = read_policy(settings.accept.policy)
    stop_if_unfit(policy, {address: devices[address] for address in addresses})
    timed, clips = machine | {"target": devices[settings.target.device]}, listing(settings.field.clips)
    evidence = {
        "targets": [devices[address] for address in addresses],
        "video": [clips, listing(settings.field.drone_free)],
    }
    return {
        "train": {"weights": _weights_identity(settings, uri)},
        "prune": timed,
        "export": {**timed, "clips": clips},
        "evaluate": {**machine, "second_dataset": listing(settings.evaluate.second_dataset)},
        "accept": {**machine, **evidence, "policy": policy.model_dump()},
        "register": {"registry": _registry_identity()},
    }


def _weights_identity(settings: Settings, uri: str) -> str | None:
    weights = settings.train.weights
    if not weights:
        return None
    if is_registered(weights):
        from skypicket.release.connection import connect
        from skypicket.release.registry import Registry
        from skypicket.release.starting_weights import registered_weights

        with connect(uri) as client:
            return registered_weights(weights, Registry(client, settings.registry.name))[1].tags.get(BUNDLE_TAG)
    path = local_weights(weights)
    return Bundle.open(path).digest if path.is_dir() else file_digest(path)


def _renew_registry_token() -> None:
    """A SQLite registry gets a new token whenever it starts empty, as it does in a clone of the workspace."""
    database = database_file(tracking_uri(Path()))
    if not REGISTRY_TOKEN.exists() or (database and not database.exists()):
        PRIVATE.mkdir(exist_ok=True)
        REGISTRY_TOKEN.write_text(os.urandom(16).hex())


def _registry_identity() -> str:
    return digest_of([without_password(os.environ.get("MLFLOW_TRACKING_URI", "")), REGISTRY_TOKEN.read_text()])
