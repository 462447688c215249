"""Reading and writing `params.yaml`."""

from pathlib import Path

from pydantic import BaseModel
from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap

from skypicket.config.parsing import flatten, from_profile, parse_yaml, with_values
from skypicket.config.settings import Settings
from skypicket.runtime.errors import UsageError

PARAMS = "params.yaml"


def read_params(path: Path) -> Settings:
    """A key that the file leaves out takes its profile's value."""
    values = parse_yaml(path, str(path))
    if not isinstance(values, dict):
        raise UsageError(f"{path} should hold `key: value` lines. Delete it to start again from a profile.")
    empty_sections = {key for key, section in Settings() if isinstance(section, BaseModel) and values.get(key) is None}
    values = {key: value for key, value in values.items() if key not in empty_sections}
    return with_values(from_profile(str(values.get("profile", "default"))), flatten(values), str(path))


def write_params(path: Path, settings: Settings) -> None:
    """Write every key, keeping the order and comments of an existing file."""
    yaml = YAML()
    yaml.width = 200
    yaml.representer.add_representer(type(None), lambda out, _: out.represent_scalar("tag:yaml.org,2002:null", "null"))
    document = yaml.load(path) if path.exists() else CommentedMap()
    if _update(document, settings):
        draft = path.with_suffix(".new")
        yaml.dump(document, draft)
        draft.replace(path)


def _update(document: CommentedMap, section: BaseModel) -> bool:
    changed = False
    for key, field in type(section).model_fields.items():
        value = getattr(section, key)
        if isinstance(value, BaseModel):
            changed |= _update(document.setdefault(key, CommentedMap()), value)
        elif key not in document or document[key] != value:
            is_new, changed = key not in document, True
            document[key] = value
            if is_new:
                document.yaml_add_eol_comment(field.description, key, column=26)
    return changed
