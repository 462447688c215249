"""The versions of one registered model."""

import shutil
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from mlflow import MlflowClient
from mlflow.entities.model_registry import ModelVersion
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository

from skypicket.records import Record, digest_of, read_json
from skypicket.release.connection import EXISTS, MISSING, allowing
from skypicket.release.location import without_password
from skypicket.release.lock import MARK, locked
from skypicket.runtime.bundle import BUNDLE_IN_MODEL, BUNDLE_TAG, Bundle, holds
from skypicket.runtime.errors import SkypicketError
from skypicket.runtime.host import cache_folder
from skypicket.runtime.locks import held


@dataclass(frozen=True)
class Version:
    number: int
    source: str
    run_id: str
    tags: Mapping[str, str]

    @classmethod
    def of(cls, version: ModelVersion) -> Version:
        return cls(int(version.version), str(version.source), str(version.run_id), version.tags)


@dataclass(frozen=True)
class Registry:
    client: MlflowClient
    name: str

    def get(self, reference: str) -> Version | None:
        """The version with this number or alias."""
        with allowing(MISSING):
            if reference.isdigit():
                return Version.of(self.client.get_model_version(self.name, reference))
            if number := self.client.get_registered_model(self.name).aliases.get(reference):
                return self.get(str(number))
        return None

    def require(self, reference: str) -> Version:
        if version := self.get(reference):
            return version
        if reference.isdigit() and (numbers := [version.number for version in self.versions()]):
            raise SkypicketError(f"{self.name} has no version {reference}. Its latest is {max(numbers)}.")
        raise self._lacks(f"{'version' if reference.isdigit() else 'alias'} {reference} of {self.name}")

    def require_model(self) -> None:
        with allowing(MISSING):
            self.client.get_registered_model(self.name)
            return
        raise self._lacks(f"model {self.name}")

    def _lacks(self, what: str) -> SkypicketError:
        models = ["".join([name, *(f" @{alias}" for alias in own)]) for name, own in list_models(self.client).items()]
        place = without_password(self.client.tracking_uri)
        return SkypicketError(f"The registry at {place} has no {what}. Its models: {', '.join(models) or 'none'}.")

    def holding(self, bundle: Bundle) -> Version | None:
        versions = self.client.search_model_versions(f"name = '{self.name}' and tags.{BUNDLE_TAG} = '{bundle.digest}'")
        return min(map(Version.of, versions), key=lambda version: version.number, default=None)

    def versions(self) -> list[Version]:
        found = self.client.search_model_versions(f"name = '{self.name}'", max_results=1000)
        return sorted(map(Version.of, found), key=lambda version: version.number)

    def add(self, bundle: Bundle, source: str, run_id: str, tags: Mapping[str, str], description: str) -> Version:
        """`source` already holds the model. A bundle that has a version gets no second one."""
        with allowing(EXISTS):
            self.client.create_registered_model(self.name)
        with locked(self.client, self.name):
            tags = {**tags, BUNDLE_TAG: bundle.digest}
            return self.holding(bundle) or Version.of(
                self.client.create_model_version(self.name, source, run_id, tags, description=description)
            )

    def describe(self, version: Version, description: str) -> None:
        self.client.update_model_version(self.name, str(version.number), description)

    def set_tag(self, version: Version, key: str, value: str) -> None:
        self.client.set_model_version_tag(self.name, str(version.number), key, value)

    def bundle(self, version: Version) -> Bundle:
        """The version's bundle, downloaded once into the user's cache, and checked against its registered hash."""
        expected = version.tags.get(BUNDLE_TAG)
        if not expected:
            raise SkypicketError(f"Version {version.number} of {self.name} was not registered by Skypicket.")
        folder = cache_folder() / "bundles" / digest_of(expected)[:32]
        if not holds(folder, expected):
            folder.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                download = Path(scratch, BUNDLE_IN_MODEL)
                with allowing(MISSING):
                    repository = get_artifact_repository(version.source, self.client.tracking_uri)
                    repository.download_artifacts(BUNDLE_IN_MODEL, scratch)
                if not holds(download, expected):
                    raise SkypicketError(
                        f"The files of {self.name} version {version.number} at {version.source} are missing or are not "
                        "the ones that were registered. Restore them from a backup."
                    )
                with held(folder.parent):
                    if not holds(folder, expected):  # another process may have fetched it meanwhile
                        shutil.rmtree(folder, ignore_errors=True)
                        download.rename(folder)
        return Bundle.open(folder)

    def stored(self, version: Version, path: str) -> Record:
        """A JSON file among the artifacts of the version's run."""
        with tempfile.TemporaryDirectory() as scratch:
            return read_json(Path(self.client.download_artifacts(version.run_id, path, scratch)))


def list_models(client: MlflowClient) -> dict[str, list[str]]:
    """Each model's aliases."""
    return {model.name: list(model.aliases) for model in client.search_registered_models() if MARK not in model.name}
