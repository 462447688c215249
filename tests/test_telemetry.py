import re
from pathlib import Path

import pytest

import skypicket
from skypicket.runtime.telemetry import SWITCHES


def packages_above(path):
    return "".join(each.read_text() for folder in path.parents for each in folder.glob("__init__.py"))


@pytest.mark.parametrize("library", SWITCHES)
def test_whichever_module_comes_first_a_library_is_switched_off_before_it_is_imported(library):
    importers = {
        path: packages_above(path) + found.string[: found.start()]
        for path in Path(skypicket.__file__).parent.rglob("*.py")
        if (found := re.search(rf"^ *(from|import) {library}\b", path.read_text(), re.MULTILINE))
    }
    assert importers
    assert [path for path, before in importers.items() if not re.search(rf'switch_off\(.*"{library}"', before)] == []
