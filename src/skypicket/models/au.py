"""AU-YOLO and its ablation rows, from the low-altitude drone detection paper of that name."""

from collections.abc import Callable
from functools import partial

from torch import nn
from ultralytics.nn.modules.block import C3k
from ultralytics.nn.tasks import DetectionModel

from skypicket.models.blocks.dmtsa import Dmtsa, DynamicTanh, GatedFeedForward, Mona
from skypicket.models.blocks.mses import Mses
from skypicket.models.blocks.stssa import Stssa
from skypicket.models.variant import Part, Variant

MSES_WIDTHS = {2: 16, 4: 32, 6: 32, 8: 64}  # layer → channels
ATTENTION_LAYER = 10
ATTENTION_WIDTH = 128


def _mses(network: DetectionModel) -> None:
    """Every bottleneck of the backbone."""
    for index, channels in MSES_WIDTHS.items():
        blocks = network.model[index].m
        bottlenecks = blocks[0].m if isinstance(blocks[0], C3k) else blocks
        for position in range(len(bottlenecks)):
            bottlenecks[position] = Mses(channels)


def _in_slots(name: str, block: Callable[[int], nn.Module], *slots: str) -> Part:
    """A part that fills slots of the DMTSA block inside C2PSA."""

    def apply(network: DetectionModel) -> None:
        blocks = network.model[ATTENTION_LAYER].m
        if not isinstance(blocks[0], Dmtsa):
            blocks[0] = Dmtsa(blocks[0].attn, blocks[0].ffn)
        for slot in slots:
            setattr(blocks[0], slot, block(ATTENTION_WIDTH))

    return Part(name, apply, slots)


PARTS = (
    Part("mses", _mses, tuple(MSES_WIDTHS)),
    _in_slots("dyt", DynamicTanh, "norm1", "norm2"),
    _in_slots("dyt-plain", partial(DynamicTanh, standardise=False), "norm1", "norm2"),
    _in_slots("mona", Mona, "adapter1", "adapter2"),
    _in_slots("stssa", Stssa, "attn"),
    _in_slots("tssa", partial(Stssa, screening=False), "attn"),
    _in_slots("gated-ffn", GatedFeedForward, "ffn"),
)
DMTSA = ("dyt", "mona", "stssa", "gated-ffn")
VARIANTS = (
    Variant("au-yolo", "AU-YOLO", ("mses", *DMTSA)),
    Variant("au-dyt", "AU ablation: DyT", ("dyt",)),
    Variant("au-dyt-mona", "AU ablation: DyT, Mona", ("dyt", "mona")),
    Variant("au-dmtsa", "AU ablation: DMTSA", DMTSA),
    Variant("au-mses", "AU ablation: MSES", ("mses",)),
)
