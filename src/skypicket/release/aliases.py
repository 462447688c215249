"""Moving `champion`, `previous` and `candidate`, so that a kill at any write leaves them sound.

A change first enters the audit trail as pending. Moving `champion` is the one write that makes it happen. Whoever next
holds the lock finishes a pending change if that write was made, and marks it abandoned if not.
"""

import getpass
import json
import os
import platform
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from skypicket.records import Record
from skypicket.release.location import CANDIDATE, CHAMPION, PREVIOUS
from skypicket.release.lock import locked
from skypicket.release.registry import Registry, Version

AUDIT_TAG = "audit."
STATUS_TAG, ROLLED_BACK_TAG = "status", "rolled_back"
ROLLED_BACK = "rolled back"
LONGEST_REASON = 600


def audit_trail(registry: Registry) -> list[Record]:
    """Oldest first."""
    tags = registry.client.get_registered_model(registry.name).tags
    return [{"key": key, **json.loads(tags[key])} for key in sorted(tags) if key.startswith(AUDIT_TAG)]


class Aliases:
    def __init__(self, registry: Registry, check_lock: Callable[[], None]) -> None:
        self._registry, self._check_lock = registry, check_lock
        self.trail = audit_trail(registry)
        self.recovered = bool(self.trail) and self.trail[-1]["state"] == "pending"
        if self.recovered:
            self._finish(self.trail[-1])

    def crown(self, action: str, version: Version, reason: str) -> None:
        """`action` is promote, approve, override or rollback."""
        champion = self._registry.get(CHAMPION)
        number = int(self.trail[-1]["key"].removeprefix(AUDIT_TAG)) + 1 if self.trail else 1
        entry = {
            "key": f"{AUDIT_TAG}{number:05d}",
            "time": datetime.now(UTC).isoformat(timespec="seconds"),
            "action": action,
            "from": champion and champion.number,
            "to": version.number,
            "by": _who(),
            "reason": reason[:LONGEST_REASON],
        }
        self.trail.append(entry)
        self._record(entry, "pending")
        self._point(CHAMPION, version.number)
        self._finish(entry)

    def nominate(self, version: Version) -> None:
        self._point(CANDIDATE, version.number)

    def _finish(self, entry: Record) -> None:
        registry, champion = self._registry, self._registry.get(CHAMPION)
        if not champion or champion.number != entry["to"]:
            return self._record(entry, "abandoned")
        rolled_back = entry["action"] == "rollback"
        if entry["from"] and (old := registry.get(str(entry["from"]))):
            if rolled_back:
                self._tag(old, ROLLED_BACK_TAG, f"{entry['time']}: {entry['reason']}")
            self._tag(old, STATUS_TAG, ROLLED_BACK if rolled_back else "retired")
        self._point(PREVIOUS, self._earlier_champion(champion))
        if (candidate := registry.get(CANDIDATE)) and candidate.number == champion.number:
            self._point(CANDIDATE, None)
        self._tag(champion, STATUS_TAG, CHAMPION)
        if not rolled_back:  # a restored version keeps the verdict that it won with
            self._tag(champion, "verdict", entry["reason"])
        return self._record(entry, "done")

    def _earlier_champion(self, champion: Version) -> int | None:
        """The latest that still exists and was not rolled back."""
        for number in (entry["from"] for entry in reversed(self.trail) if entry["state"] != "abandoned"):
            version = self._registry.get(str(number)) if number and number != champion.number else None
            if version and version.tags.get(STATUS_TAG) != ROLLED_BACK:
                return version.number
        return None

    def _point(self, alias: str, number: int | None) -> None:
        self._check_lock()
        client, name = self._registry.client, self._registry.name
        if number:
            client.set_registered_model_alias(name, alias, str(number))
        elif self._registry.get(alias):
            client.delete_registered_model_alias(name, alias)

    def _tag(self, version: Version, key: str, value: str) -> None:
        self._check_lock()
        self._registry.set_tag(version, key, value)

    def _record(self, entry: Record, state: str) -> None:
        self._check_lock()
        entry["state"] = state
        text = json.dumps({key: value for key, value in entry.items() if key != "key"}, ensure_ascii=False)
        self._registry.client.set_registered_model_tag(self._registry.name, entry["key"], text)


@contextmanager
def changing(registry: Registry) -> Iterator[Aliases]:
    with locked(registry.client, registry.name) as check:
        yield Aliases(registry, check)


def _who() -> str:
    try:
        user = os.environ.get("MLFLOW_TRACKING_USERNAME") or getpass.getuser()
    except KeyError, OSError:  # a container's user may have no name
        user = str(os.getuid())
    return f"{user}@{platform.node()}"
