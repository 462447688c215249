"""Unpacking zips, within limits and never outside their folder."""

import atexit
import posixpath
import shutil
import tempfile
import zipfile
import zlib
from collections import defaultdict
from pathlib import Path

from skypicket.data.files import ZIP, is_litter, walk
from skypicket.data.findings import Finding, RefusalError
from skypicket.data.tree import MOST_LABEL_BYTES
from skypicket.progress import track

MOST_EXPANSION = 100
ALWAYS_ALLOWED_BYTES = 64 * 2**20
MOST_MEMBERS = 2_000_000


def temporary_media() -> Path:
    """A folder that lasts as long as this process."""
    folder = tempfile.mkdtemp(prefix="skypicket-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def list_with_archives(data: Path, media: Path) -> tuple[dict[str, Path], list[Finding]]:
    """The dataset's files, with each zip unpacked under `media` as a folder of its name."""
    files, findings = dict(walk(data)), []
    archives = sorted(name for name in files if name.lower().endswith(ZIP))
    present = defaultdict(list)
    for path in files.values() if archives else ():
        present[path.name, path.stat().st_size].append(path)
    for name in archives:
        try:
            with zipfile.ZipFile(path := files.pop(name)) as archive:
                members = _members(archive, name)
                if all(
                    _is_unpacked(info, present[posixpath.basename(own), info.file_size])
                    for own, info in members.items()
                ):
                    findings.append(Finding("archive-skipped", "Its files are already unpacked here.", name))
                    continue
                _check_size(sum(info.file_size for info in members.values()), path, name, media)
                for own, info in track(members.items(), f"Unpacking {name}", len(members)):
                    if own.lower().endswith(ZIP):
                        raise RefusalError("layout", f"It holds another zip, {own}. Unpack the outer one.", name)
                    files[f"{name}/{own}"] = target = media / name / own
                    target.parent.mkdir(parents=True, exist_ok=True)
                    with archive.open(info) as source, target.open("wb") as copy:
                        shutil.copyfileobj(source, copy)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError) as error:
            raise RefusalError("layout", f"It cannot be unpacked ({error}). Unpack it yourself.", name) from error
    return files, findings


def _members(archive: zipfile.ZipFile, name: str) -> dict[str, zipfile.ZipInfo]:
    if len(archive.infolist()) > MOST_MEMBERS:
        raise RefusalError("over-limit", f"It holds over {MOST_MEMBERS:,} files. Unpack it yourself.", name)
    members = {}
    for info in archive.infolist():
        written = info.filename.replace("\\", "/")
        if written.startswith("/") or ".." in written.split("/"):
            raise RefusalError("layout", f"Its file {written!r} would land outside its folder. Zip it again.", name)
        own = posixpath.normpath(written)
        if not written.endswith("/") and not any(map(is_litter, own.split("/"))):
            members[own] = info
    wrapper = f"{Path(name).stem}/"
    wrapped = all(own.startswith(wrapper) for own in members)
    return {own.removeprefix(wrapper) if wrapped else own: info for own, info in members.items()}


def _is_unpacked(info: zipfile.ZipInfo, alike: list[Path]) -> bool:
    """`alike` have its name and size. A corrected label file may too, so small files are compared."""
    return any(info.file_size > MOST_LABEL_BYTES or zlib.crc32(path.read_bytes()) == info.CRC for path in alike)


def _check_size(expanded: int, path: Path, name: str, media: Path) -> None:
    """Python never reads a member past its stated size, so the stated sizes can be trusted."""
    if expanded > max(MOST_EXPANSION * path.stat().st_size, ALWAYS_ALLOWED_BYTES):
        raise RefusalError("over-limit", f"It expands over {MOST_EXPANSION} times. Unpack it yourself.", name)
    media.mkdir(parents=True, exist_ok=True)
    if expanded > shutil.disk_usage(media).free:
        raise RefusalError("over-limit", f"It needs {expanded / 1e9:.1f} GB in {media}. Free some space.", name)
