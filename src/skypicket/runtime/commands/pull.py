"""`pull`. It speaks MLflow's REST interface itself, as a device has no MLflow."""

import json
import os
import re
import shutil
import tempfile
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlencode

from ..bundle import BUNDLE_IN_MODEL, BUNDLE_TAG, MANIFEST, Bundle, file_digest, holds
from ..detector import Detector
from ..errors import SkypicketError, UsageError
from ..locks import held
from ..web import Endpoint

LINK, VERSIONS = "bundle", "versions"
TIMEOUT_SECONDS = 60


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="models:/NAME@ALIAS, on the server in MLFLOW_TRACKING_URI.")
    parser.add_argument("folder", metavar="DIR", type=Path, help=f"DIR/{LINK} becomes a link to the version.")
    parser.add_argument("--json", action="store_true", help="Print only JSON on standard output.")


def run(arguments: Namespace) -> None:
    """Fetch a registered model, check that it runs here, and switch to it in one step."""
    if not (address := re.fullmatch(r"models:/([^/@]+)@([\w-]+)", arguments.model)):
        raise UsageError("MODEL must be an alias, as in models:/NAME@champion.")
    link, versions = arguments.folder / LINK, arguments.folder / VERSIONS
    if (arguments.folder / MANIFEST).exists():
        raise UsageError(f"{arguments.folder} is a bundle. Give the folder that holds the link to it.")
    if link.exists() and not link.is_symlink():
        raise UsageError(f"{link} is not a link, and would be lost. Move it away.")
    try:
        answer = _get("api/2.0/mlflow/registered-models/alias", name=address[1], alias=address[2])
        version = json.loads(answer)["model_version"]
    except (ValueError, KeyError, TypeError) as error:
        raise SkypicketError(
            "MLFLOW_TRACKING_URI answers, but not as MLflow does. Is a sign-in page in the way?"
        ) from error
    digest = next((tag["value"] for tag in version.get("tags", []) if tag["key"] == BUNDLE_TAG), "")
    if not re.fullmatch(r"[0-9a-f]{64}", digest):
        raise SkypicketError(f"Version {version['version']} of {address[1]} was not registered by Skypicket.")
    versions.mkdir(parents=True, exist_ok=True)
    with held(versions):
        before, wanted = link.resolve(), versions / digest
        changed = before != wanted.resolve() or not holds(wanted, digest)
        if changed:
            if not holds(wanted, digest):
                _download(version, digest, wanted)
            Detector.from_bundle(Bundle.open(wanted))  # builds any engine, and refuses a model that is wrong here
            (draft := versions / "link").unlink(missing_ok=True)
            draft.symlink_to(Path(VERSIONS, digest))
            draft.replace(link)
            for old in versions.iterdir():
                if old.name not in (digest, before.name) and re.fullmatch(r"[0-9a-f]{64}|part-.*", old.name):
                    shutil.rmtree(old)
    said = f"{link} is {'now' if changed else 'already'} {address[1]} version {version['version']}."
    print(json.dumps({"version": int(version["version"]), "changed": changed}) if arguments.json else said)


def _download(version: dict[str, Any], digest: str, wanted: Path) -> None:
    def fetch(name: str) -> None:
        query = {"name": version["name"], "version": version["version"], "path": f"{BUNDLE_IN_MODEL}/{name}"}
        with (draft / Path(name).name).open("wb") as file:
            file.write(_get("model-versions/get-artifact", **query))
            file.flush()
            os.fsync(file.fileno())  # a power cut after the switch must not leave empty files

    with tempfile.TemporaryDirectory(prefix="part-", dir=wanted.parent) as scratch:
        (draft := Path(scratch, LINK)).mkdir()
        fetch(MANIFEST)
        if file_digest(draft / MANIFEST) == digest:
            for name in json.loads((draft / MANIFEST).read_bytes())["files"]:
                fetch(name)
        if not holds(draft, digest):
            raise SkypicketError("The server's files are not the ones that were registered. Nothing was switched.")
        shutil.rmtree(wanted, ignore_errors=True)
        draft.rename(wanted)


def _get(path: str, /, **query: str) -> bytes:
    server = Endpoint(os.environ.get("MLFLOW_TRACKING_URI", "").rstrip("/"), "MLFLOW_TRACKING_URI")
    if user := os.environ.get("MLFLOW_TRACKING_USERNAME"):
        server.log_in(f"{user}:{os.environ.get('MLFLOW_TRACKING_PASSWORD', '')}")
    elif token := os.environ.get("MLFLOW_TRACKING_TOKEN"):
        server.headers["Authorization"] = f"Bearer {token}"
    try:
        return server.call(TIMEOUT_SECONDS, f"/{path}?{urlencode(query)}")
    except (OSError, HTTPException) as error:
        reason = str(error)
        if isinstance(error, HTTPError):
            with suppress(OSError, HTTPException, ValueError, KeyError, TypeError):  # not every server gives one
                reason += f": {json.load(error)['message']:.300}"
        raise SkypicketError(
            f"MLflow at {server.host} failed ({reason}). Check the model's name, the server, "
            "MLFLOW_TRACKING_USERNAME and MLFLOW_TRACKING_PASSWORD. Nothing was switched."
        ) from error
