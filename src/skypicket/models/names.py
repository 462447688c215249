"""Checking models' names, without loading PyTorch for the usual ones."""

from collections.abc import Iterable

from skypicket.config.studies import STUDIES


def check_names(names: Iterable[str]) -> None:
    for name in sorted(set(names).difference(*STUDIES.values())):
        from skypicket.models.registry import find_variant

        find_variant(name)
