"""The versions of one registered model."""

import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from mlflow import MlflowClient
from mlflow.entities.model_registry import ModelVersion
from mlflow.exceptions import MlflowException
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository

from skypicket.records import digest_of
from skypicket.release.location import without_password
from skypicket.runtime.bundle import Bundle
from skypicket.runtime.errors import SkypicketError
from skypicket.runtime.host import cache_folder

BUNDLE_TAG = "bundle_hash"
MISSING = "RESOURCE_DOES_NOT_EXIST"


@dataclass(frozen=True)
class Version:
    number: int
    source: str
    tags: Mapping[str, str]

    @classmethod
    def of(cls, version: ModelVersion) -> "Version":
        return cls(int(version.version), str(version.source), version.tags)


@contextmanager
def _allowing(error_code: str) -> Iterator[None]:
    try:
        yield
    except MlflowException as error:
        if error.error_code != error_code:
            raise


@dataclass(frozen=True)
class Registry:
    client: MlflowClient
    name: str

    def get(self, reference: str) -> Version | None:
        """The version with this number or alias."""
        with _allowing(MISSING):
            if reference.isdigit():
                return Version.of(self.client.get_model_version(self.name, reference))
            if number := self.client.get_registered_model(self.name).aliases.get(reference):
                return self.get(str(number))
        return None

    def require(self, reference: str) -> Version:
        if version := self.get(reference):
            return version
        models = self.client.search_registered_models(max_results=20)
        names = (
            ", ".join("".join([model.name, *(f" @{alias}" for alias in model.aliases)]) for model in models) or "none"
        )
        raise SkypicketError(
            f"The registry at {without_password(self.client.tracking_uri)} has no "
            f"{'version' if reference.isdigit() else 'alias'} {reference} of {self.name}. Its models: {names}."
        )

    def holding(self, bundle: Bundle) -> Version | None:
        versions = self.client.search_model_versions(f"name = '{self.name}' and tags.{BUNDLE_TAG} = '{bundle.digest}'")
        return min(map(Version.of, versions), key=lambda version: version.number, default=None)

    def add(self, bundle: Bundle, run_id: str, tags: Mapping[str, str], description: str) -> Version:
        with _allowing("RESOURCE_ALREADY_EXISTS"):
            self.client.create_registered_model(self.name)
        self.client.log_artifacts(run_id, str(bundle.folder), "bundle")
        source = f"{self.client.get_run(run_id).info.artifact_uri}/bundle"
        tags = {**tags, BUNDLE_TAG: bundle.digest}
        return Version.of(self.client.create_model_version(self.name, source, run_id, tags, description=description))

    def set_alias(self, alias: str, version: Version) -> None:
        self.client.set_registered_model_alias(self.name, alias, str(version.number))

    def set_tag(self, version: Version, key: str, value: str) -> None:
        self.client.set_model_version_tag(self.name, str(version.number), key, value)

    def bundle(self, version: Version) -> Bundle:
        """The version's bundle, downloaded once into the user's cache, and checked against its registered hash."""
        expected = version.tags.get(BUNDLE_TAG)
        if not expected:
            raise SkypicketError(f"Version {version.number} of {self.name} was not registered by Skypicket.")
        folder = cache_folder() / "bundles" / digest_of(expected)[:32]
        if not _holds(folder, expected):
            folder.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                download = Path(scratch, "bundle")
                download.mkdir()
                with _allowing(MISSING):
                    repository = get_artifact_repository(version.source, self.client.tracking_uri)
                    repository.download_artifacts("", str(download))
                if not _holds(download, expected):
                    raise SkypicketError(
                        f"The files of {self.name} version {version.number} at {version.source} are missing or are not "
                        "the ones that were registered. Restore them from a backup."
                    )
                if not _holds(folder, expected):  # another process may have fetched it meanwhile
                    shutil.rmtree(folder, ignore_errors=True)
                    download.rename(folder)
        return Bundle.open(folder)


def _holds(folder: Path, digest: str) -> bool:
    try:
        return Bundle.open(folder).digest == digest
    except SkypicketError:
        return False
