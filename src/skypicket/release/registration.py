"""Storing an accepted bundle as a version, with its evidence and its lineage."""

import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path

from skypicket.records import Record, digest_of, read_json, write_json
from skypicket.release.aliases import LONGEST_REASON, STATUS_TAG, changing
from skypicket.release.card import model_card
from skypicket.release.location import CANDIDATE
from skypicket.release.registry import Registry, Version
from skypicket.release.serving import save_model
from skypicket.reports.files import ACCEPTANCE
from skypicket.runtime.bundle import ONNX, WEIGHTS, Bundle, file_digest
from skypicket.runtime.errors import SkypicketError

EVIDENCE_TAG, WEIGHTS_TAG, FAILED_TAG = "evidence_hash", "weights_hash", "failed_acceptance"
EVIDENCE = "acceptance"  # the folder among the run's artifacts


def register(
    registry: Registry, bundle: Bundle, acceptance: Path, provenance: Mapping[str, object], new_run: Callable[[], str]
) -> Version:
    """A bundle that already has a version keeps it, and gets the newer evidence."""
    verdict, client = read_json(acceptance / ACCEPTANCE), registry.client
    if verdict["passed"] is not True or verdict["bundle"] != bundle.digest:
        raise SkypicketError("This bundle has not passed acceptance, so it is not registered. Run the whole pipeline.")
    card = model_card(bundle, verdict, provenance)
    if not (version := registry.holding(bundle)):
        run_id = new_run()
        with tempfile.TemporaryDirectory() as scratch:
            save_model(bundle, Path(scratch, "model"))
            write_json(Path(scratch, "lineage.json"), {**provenance, **bundle.lineage})
            client.log_artifacts(run_id, scratch)
        source = f"{client.get_run(run_id).info.artifact_uri}/model"
        version = registry.add(bundle, source, run_id, _tags(bundle, verdict, provenance), card)
    if version.tags.get(EVIDENCE_TAG) != digest_of(verdict):
        client.log_artifacts(version.run_id, str(acceptance), EVIDENCE)
        registry.describe(version, card)
        registry.set_tag(version, "accepted_on", ", ".join(each["address"] for each in verdict["targets"]))
        registry.set_tag(version, EVIDENCE_TAG, digest_of(verdict))
    if FAILED_TAG in version.tags:
        client.delete_model_version_tag(registry.name, str(version.number), FAILED_TAG)
    with changing(registry) as aliases:
        if STATUS_TAG not in registry.require(str(version.number)).tags:
            aliases.nominate(version)
            registry.set_tag(version, STATUS_TAG, CANDIDATE)
    return version


def note_failure(registry: Registry, bundle: Bundle, verdict: Record) -> None:
    """A version that fails when it is tested again may not be promoted on its older evidence."""
    if not verdict["passed"] and (version := registry.holding(bundle)):
        registry.set_tag(
            version,
            FAILED_TAG,
            next(gate["message"] for gate in verdict["gates"] if not gate["passed"])[:LONGEST_REASON],
        )


def stored_acceptance(registry: Registry, version: Version) -> Record:
    verdict = registry.stored(version, f"{EVIDENCE}/{ACCEPTANCE}") if EVIDENCE_TAG in version.tags else None
    if not verdict or digest_of(verdict) != version.tags[EVIDENCE_TAG]:
        raise SkypicketError(
            f"The acceptance of {registry.name} version {version.number} is missing or was changed. "
            "Run `dvc repro --force --downstream accept` in its workspace."
        )
    return verdict


def _tags(bundle: Bundle, verdict: Record, provenance: Mapping[str, object]) -> dict[str, str]:
    return {
        "model": bundle.model,
        WEIGHTS_TAG: file_digest(bundle.folder / (WEIGHTS if (bundle.folder / WEIGHTS).exists() else ONNX)),
        "precision": bundle.precision,
        "test_map50": f"{verdict['test']['map50']:.4f}",
        "data_hash": bundle.lineage["data_hash"],
        "synthetic_data": str(bundle.lineage["synthetic_data"]).lower(),
        **{key: value for key, value in provenance.items() if isinstance(value, str)},
    }
