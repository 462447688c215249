"""Every model by name. To add one, write a module with `VARIANTS` and list it here."""

from skypicket.config.parsing import suggest
from skypicket.models import stock
from skypicket.models.variant import Variant
from skypicket.runtime.errors import UsageError

FAMILIES = (stock,)
VARIANTS: dict[str, Variant] = {variant.name: variant for family in FAMILIES for variant in family.VARIANTS}


def find_variant(name: str) -> Variant:
    if name not in VARIANTS:
        raise UsageError(f"There is no model {name!r}. {suggest(name, VARIANTS)}")
    return VARIANTS[name]
