"""Networks on disk: safetensors beside a JSON description, never a pickle."""

from pathlib import Path

from safetensors.torch import load_file, save_file

from skypicket.models.network import Network
from skypicket.records import read_json, write_json
from skypicket.runtime.errors import SkypicketError

FORMAT_VERSION = 1
WEIGHTS = "weights.safetensors"
DESCRIPTION = "model.json"


def save_network(network: Network, folder: Path) -> None:
    description = {"format_version": FORMAT_VERSION, "model": network.name, "classes": network.classes}
    write_json(folder / DESCRIPTION, description)
    save_file({name: tensor.cpu().contiguous() for name, tensor in network.state_dict().items()}, folder / WEIGHTS)


def load_network(folder: Path) -> Network:
    description = read_json(folder / DESCRIPTION)
    if description["format_version"] > FORMAT_VERSION:
        raise SkypicketError(f"{folder} was written by a newer Skypicket. Upgrade to open it.")
    network = Network(description["model"], description["classes"])
    network.load_state_dict(load_file(folder / WEIGHTS))
    return network
