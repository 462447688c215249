"""Turning profiles, YAML and KEY=VALUE text into settings, with errors that name the cure."""

import difflib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from skypicket.config.profiles import PROFILES
from skypicket.config.settings import BUDGETS, Settings
from skypicket.config.studies import STUDIES
from skypicket.records import digest_of
from skypicket.runtime.errors import UsageError

NO_BREAK_SPACE = "\u00a0"


def suggest(name: str, choices: Iterable[str]) -> str:
    """A sentence with the nearest choice, or with all of them."""
    choices = list(choices)
    nearest = difflib.get_close_matches(name.lower(), choices, n=1, cutoff=0.5)
    return f"Did you mean {nearest[0]}?" if nearest else f"Choose from: {', '.join(choices)}."


def parse_yaml(source: str | Path, origin: str) -> Any:
    """YAML 1.2, as DVC reads it: `no` is a word and `3e-3` a number."""
    try:
        return YAML(typ="safe", pure=True).load(source)
    except (YAMLError, ValueError, TypeError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{origin}, line {mark.line + 1}" if mark else origin
        problem = getattr(error, "problem", None) or "it is not UTF-8 text"
        if NO_BREAK_SPACE in (source.read_text("utf-8", "replace") if isinstance(source, Path) else source):
            problem += ". It holds non-breaking spaces, as text from a web page does: type plain ones"
        raise UsageError(f"{where}: not valid YAML: {problem}.") from error


def flatten(values: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in values.items():
        flat |= flatten(value, f"{prefix}{key}.") if isinstance(value, Mapping) else {f"{prefix}{key}": value}
    return flat


_GROWING_LISTS = {key for key, default in flatten(Settings().model_dump()).items() if default == []}


def from_profile(name: str) -> Settings:
    if name not in PROFILES:
        raise UsageError(f"There is no profile {name!r}. {suggest(name, PROFILES)}")
    return with_values(Settings(), flatten({"profile": name, **PROFILES[name]}), f"profile {name}")


def with_study(settings: Settings, study: str) -> Settings:
    """`study` is a built-in study's name, models joined by commas, or the name of the study that is already set."""
    if "," in study:
        name = f"custom-{digest_of(study.replace(' ', ''))[:6]}"
    elif study in STUDIES or study == settings.ablation.name:
        name = study
    else:
        raise UsageError(f"There is no study {study!r}. {suggest(study, STUDIES)} Or join models with commas.")
    models = study if "," in study else STUDIES.get(study, settings.ablation.models)
    others: dict[str, Any] = (
        {} if name == settings.ablation.name else {"ablation.predictions": [], "ablation.annotations": None}
    )
    return with_values(settings, {"ablation.name": name, "ablation.models": models, **others}, "the study")


def with_overrides(settings: Settings, overrides: Iterable[str], sections: tuple[str, ...] = ()) -> Settings:
    """Apply `KEY=VALUE` texts, where VALUE is YAML. `sections`, if given, are the only ones that a command reads."""
    return with_values(settings, parse_overrides(overrides, sections), "--set")


def parse_overrides(overrides: Iterable[str], sections: tuple[str, ...] = ()) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for override in overrides:
        key, equals, text = (part.strip() for part in override.partition("="))
        if not equals:
            raise UsageError(f"--set {override}: write KEY=VALUE, as in train.minutes=10.")
        if sections and not key.startswith(sections):
            raise UsageError(f"--set {override}: this command reads only the {' and '.join(sections)} settings.")
        if key == "profile":
            raise UsageError(f"--set {override}: choose a profile with --profile.")
        given = flatten({key: parse_yaml(text, f"--set {override}")})
        if twice := [name for name in given.keys() & values if name in _GROWING_LISTS and given[name] != values[name]]:
            raise UsageError(f"--set {twice[0]} is given twice, and one would be lost. Join the values with commas.")
        values |= given
    return values


def with_values(settings: Settings, values: Mapping[str, Any], origin: str) -> Settings:
    """Change the dotted keys in `values`. A new budget replaces the old one."""
    known = flatten(settings.model_dump())
    for key in values:
        if key not in known:
            same_ending = [name for name in known if name.rpartition(".")[2] == key.rpartition(".")[2]]
            hint = f"Did you mean {same_ending[0]}?" if same_ending else suggest(key, known)
            raise UsageError(f"{origin}: there is no setting {key!r}. {hint}")
    for section in ("train", "ablation"):
        budgets = [key for name in BUDGETS if (key := f"{section}.{name}") in known]
        if any(values.get(key) is not None for key in budgets):
            known |= dict.fromkeys(budgets)
    nested: dict[str, Any] = {}
    for key, value in {**known, **values}.items():
        section, _, name = key.rpartition(".")
        (nested.setdefault(section, {}) if section else nested)[name] = value
    try:
        return Settings.model_validate(nested)
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"][:2]))
        key = key if key in known else str(first["loc"][0])
        given = "" if isinstance(first["input"], Mapping) else f" cannot be {first['input']!r}"
        reason = first["msg"].removeprefix("Value error, ")
        if first["type"] == "string_pattern_mismatch":
            reason = "use letters, digits, dots, dashes and underscores"
        raise UsageError(f"{origin}: {key}{given}: {reason[0].lower()}{reason[1:]}.") from error
