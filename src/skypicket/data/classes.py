"""From the names in label files to the dataset's classes."""

import unicodedata
from collections import Counter
from collections.abc import Iterable

from skypicket.config.settings import DataSettings
from skypicket.data.findings import Finding, RefusalError
from skypicket.data.labels import Labels
from skypicket.data.tree import is_inside, key


def settle_classes(everything: Iterable[Labels], settings: DataSettings) -> tuple[tuple[str, ...], list[Finding]]:
    """Rename, merge and drop the classes of the boxes in place. Declared classes keep their order, ahead of others."""
    rules = {rule: _parse(rule) for rule in (*settings.rename, *(f"{name}=" for name in settings.drop))}
    changed: Counter[str] = Counter()
    declared: dict[str, None] = {}
    seen, met = set(), Counter[str]()

    def settled(name: str, media: str, boxes: int) -> str:
        seen.add(name := "".join(filter(str.isprintable, unicodedata.normalize("NFKC", name))).strip())
        if not name:
            raise RefusalError("layout", f"A class in the labels of {media} has an empty name. Name it.")
        for rule, (folder, old, new) in rules.items():
            if key(name) == old and is_inside(key(media), folder):
                changed[rule] += boxes
                return new
        return name

    lists = set()
    for labels in everything:
        if (labels.origin, labels.classes) not in lists:
            lists.add((labels.origin, labels.classes))
            declared |= dict.fromkeys(settled(name, labels.media, 0) for name in labels.classes)
        renamed = (box._replace(name=settled(box.name, labels.media, 1)) for box in labels.boxes)
        labels.boxes = [box for box in renamed if box.name]
        met.update(box.name for box in labels.boxes)
    if unused := [rule for rule in rules if rule not in changed]:
        message = f"{unused[0].rstrip('=')} in data.rename or data.drop fits no class. The classes are {sorted(seen)}."
        raise RefusalError("layout", message)
    findings = [
        Finding(
            "class-changed",
            f"{changed[rule]} boxes of {rule.rpartition('=')[0]} {f'became {new}' if new else 'were dropped'}.",
        )
        for rule, (_, _, new) in rules.items()
    ]
    spellings: dict[str, str] = {}
    for name in filter(
        None,
        [
            *declared,
            *sorted(
                met.keys() - declared,
                key=lambda name: (name.zfill(4) if name.isdigit() else key(name), -met[name], name),
            ),
        ],
    ):
        if (first := spellings.setdefault(key(name), name)) != name:
            findings.append(Finding("class-case", f"{name} is the same class as {first}."))
    return tuple(spellings.values()), findings


def _parse(rule: str) -> tuple[str, str, str]:
    """`[FOLDER:]OLD=NEW`."""
    old, _, new = rule.rpartition("=")
    folder, _, old = old.rpartition(":")
    return key(folder.strip().strip("/")), key(old.strip()), new.strip()
