"""Networks on disk: safetensors beside a JSON description, never a pickle."""

from pathlib import Path

from safetensors.torch import load_file, save

from skypicket.models.network import Network
from skypicket.models.widths import load_narrower, split_halves
from skypicket.records import read_json, write_json
from skypicket.runtime.bundle import WEIGHTS
from skypicket.runtime.errors import refuse_newer_format

FORMAT_VERSION = 1
UNPRUNED_WEIGHTS = "unpruned.safetensors"
DESCRIPTION = "model.json"


def save_network(network: Network, folder: Path, unpruned: Network | None = None) -> None:
    """A pruned network is stored with the one that it was cut from. Its widths are the shapes of its tensors."""
    description = {"model": network.name, "classes": network.classes, "pruned": unpruned is not None}
    write_json(folder / DESCRIPTION, {"format_version": FORMAT_VERSION, **description})
    for name, each in ((WEIGHTS, network), (UNPRUNED_WEIGHTS, unpruned)):
        if each is not None:
            tensors = {key: tensor.cpu().contiguous() for key, tensor in each.state_dict().items()}
            (folder / name).unlink(missing_ok=True)  # tensors that were loaded from it are mapped onto it
            (folder / name).write_bytes(save(tensors))  # save_file would make it unreadable to a service's user


def load_network(folder: Path, *, unpruned: bool = False) -> Network:
    description = read_json(folder / DESCRIPTION)
    refuse_newer_format(description["format_version"], FORMAT_VERSION, folder)
    network = Network(description["model"], description["classes"])
    if description["pruned"] and not unpruned:
        split_halves(network)
    load_narrower(network, load_file(folder / (UNPRUNED_WEIGHTS if description["pruned"] and unpruned else WEIGHTS)))
    return network
