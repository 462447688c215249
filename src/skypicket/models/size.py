"""How big a network is."""

import torch
from torch import Tensor, nn

from skypicket.models.deployed import Deployed
from skypicket.models.network import Network
from skypicket.records import Record

PAPERS_INPUT_HW = (640, 640)


def measure_size(network: Network, input_hw: tuple[int, int] = PAPERS_INPUT_HW) -> Record:
    """Of the fused network: parameters, their megabytes in FP16, and GFLOPs."""
    deployed = Deployed(network)
    parameters, gflops = sum(each.numel() for each in deployed.parameters()), round(_gflops(deployed, input_hw), 3)
    return {"parameters": parameters, "gflops": gflops, "size_mb": round(parameters * 2 / 1e6, 2)}


def count_gflops(network: Network, input_hw: tuple[int, int]) -> float:
    """Twice the multiply-adds of the fused network's weighted layers."""
    return _gflops(Deployed(network), input_hw)


@torch.inference_mode()
def _gflops(deployed: Deployed, input_hw: tuple[int, int]) -> float:
    multiply_adds = 0

    def count(layer: nn.Module, inputs: tuple[Tensor], output: Tensor) -> None:
        nonlocal multiply_adds
        weight = layer.get_parameter("weight")
        multiply_adds += (inputs[0] if isinstance(layer, nn.ConvTranspose2d) else output).numel() * weight[0].numel()

    for layer in deployed.modules():
        if isinstance(layer, nn.Conv2d | nn.ConvTranspose2d | nn.Linear):
            layer.register_forward_hook(count)
    deployed(torch.zeros(1, *input_hw, 3, dtype=torch.uint8))
    return 2 * multiply_adds / 1e9
