"""From the names in label files to the dataset's classes."""

import unicodedata
from collections import Counter
from collections.abc import Iterable

from skypicket.config.settings import DataSettings
from skypicket.data.findings import Finding, RefusalError
from skypicket.data.labels import Labels
from skypicket.data.tree import is_inside, key


class Renamer:
    """Applies `data.rename` and `data.drop`. A dropped class's name becomes empty."""

    def __init__(self, settings: DataSettings) -> None:
        rules = {rule: _parse(rule) for rule in (*settings.rename, *(f"{name}=" for name in settings.drop))}
        self.rules = dict(sorted(rules.items(), key=lambda item: -len(item[1][0])))  # the deepest folder's comes first
        self.changed: Counter[str] = Counter()  # boxes, by rule
        self.overruled: dict[str, str] = {}
        self.seen: set[str] = set()

    def __call__(self, name: str, media: str, boxes: int = 1) -> str:
        self.seen.add(name := "".join(filter(str.isprintable, unicodedata.normalize("NFKC", name))).strip())
        if not name:
            raise RefusalError("layout", f"A class in the labels of {media} has an empty name. Name it.")
        fitting = [
            rule for rule, (folder, old, _) in self.rules.items() if key(name) == old and is_inside(key(media), folder)
        ]
        if not fitting:
            return name
        self.changed[fitting[0]] += boxes
        self.overruled |= dict.fromkeys(fitting[1:], fitting[0])
        return self.rules[fitting[0]][2]

    def relabel(self, labels: Labels) -> None:
        renamed = (box._replace(name=self(box.name, labels.media)) for box in labels.boxes)
        labels.boxes = [box for box in renamed if box.name]

    def findings(self) -> list[Finding]:
        if unused := next((rule for rule in self.rules if rule not in self.changed), None):
            raise RefusalError("layout", f"{unused.rstrip('=')} in data.rename or data.drop {self._why_unused(unused)}")
        fates = {rule: f"became {new}" if new else "were dropped" for rule, (_, _, new) in self.rules.items()}
        return [
            Finding("class-changed", f"{self.changed[rule]} boxes of {rule.rpartition('=')[0]} {fate}.")
            for rule, fate in fates.items()
        ]

    def _why_unused(self, rule: str) -> str:
        if winner := self.overruled.get(rule):
            return f"is never used, as {winner.rstrip('=')} takes that class. Keep one."
        folder = self.rules[rule][0]
        return f"fits no class{f' in a folder {folder}' if folder else ''}. The classes are {sorted(self.seen)}."


def settle_classes(everything: Iterable[Labels], settings: DataSettings) -> tuple[tuple[str, ...], list[Finding]]:
    """Rename, merge and drop the classes of the boxes in place. Declared classes keep their order, ahead of others."""
    rename, met = Renamer(settings), Counter[str]()
    declared: dict[str, None] = {}
    lists = set()
    for labels in everything:
        if (labels.origin, labels.classes) not in lists:
            lists.add((labels.origin, labels.classes))
            declared |= dict.fromkeys(rename(name, labels.media, 0) for name in labels.classes)
        rename.relabel(labels)
        met.update(box.name for box in labels.boxes)
    findings = rename.findings()
    others = sorted(
        met.keys() - declared, key=lambda name: (name.zfill(4) if name.isdigit() else key(name), -met[name], name)
    )
    spellings: dict[str, str] = {}
    for name in filter(None, [*declared, *others]):
        if (first := spellings.setdefault(key(name), name)) != name:
            findings.append(Finding("class-case", f"{name} is the same class as {first}."))
    return tuple(spellings.values()), findings


def _parse(rule: str) -> tuple[str, str, str]:
    """`[FOLDER:]OLD=NEW`."""
    old, _, new = rule.rpartition("=")
    folder, _, old = old.rpartition(":")
    return key(folder.strip().strip("/")), key(old.strip()), new.strip()
