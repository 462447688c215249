"""The policy, targets and test data by which `skypicket promote` judges."""

from pathlib import Path

from skypicket.config.params_file import PARAMS, read_params
from skypicket.config.parsing import with_values
from skypicket.config.policy import BUILT_IN, Policy, read_policy
from skypicket.config.settings import Settings
from skypicket.data.dataset import DATASET_FILE, Dataset
from skypicket.data.for_scoring import read_for_scoring
from skypicket.release.comparison import compare
from skypicket.release.promotion import Referee
from skypicket.release.registration import stored_acceptance
from skypicket.release.registry import Registry, Version
from skypicket.release.verdict import Verdict
from skypicket.runtime.bundle import Bundle
from skypicket.runtime.errors import UsageError
from skypicket.steps.graph import DATA
from skypicket.workspace.layout import DATA_POINTER, output_of


def choose_referee(
    registry: Registry, challenger: Version, root: Path, data: Path | None, policy_name: str | None, targets: list[str]
) -> Referee:
    """What is not given comes from the model's workspace, or else from the challenger's own acceptance."""
    own = read_params(root / PARAMS) if (root / output_of("validate") / DATASET_FILE).is_file() else None
    own = own if own and own.registry.name == registry.name else None
    accepted = stored_acceptance(registry, challenger)
    if own and not policy_name:
        policy_name = own.accept.policy if own.accept.policy in BUILT_IN else str(root / own.accept.policy)
    policy = read_policy(policy_name) if policy_name else Policy.model_validate(accepted["policy"])
    targets = targets or ([] if own else [each["address"] for each in accepted["targets"]])
    settings = with_values(own or Settings(), {"accept.targets": targets} if targets else {}, "--target")

    def compare_both(champion: Bundle, challenger: Bundle) -> Verdict:
        if data:
            dataset = read_for_scoring(data, settings.data)[0]
        elif own:
            folder = DATA if (root / DATA_POINTER).exists() else output_of("sample")
            dataset = Dataset.load(root / output_of("validate"), root / folder)
        else:
            raise UsageError("The two models must be scored on test images. Give --data or --workspace.")
        return compare(champion, challenger, dataset, settings.acceptance.targets, policy)

    return Referee(
        policy, [each.device for each in settings.acceptance.targets], compare_both, has_data=bool(data or own)
    )
