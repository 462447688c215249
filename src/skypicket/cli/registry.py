"""`skypicket status`, `promote` and `rollback`."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from skypicket.cli.options import Json, PolicyFile, RegistryWorkspace, Targets
from skypicket.runtime.errors import UsageError

Name = Annotated[str | None, typer.Argument(help="The registered model. Default: the registry's only one.")]
Reason = Annotated[str, typer.Option(metavar="TEXT", help="Why, for the audit trail.")]


def status(name: Name = None, workspace: RegistryWorkspace = None, as_json: Json = False) -> None:
    """Show a model's aliases, versions and audit trail."""
    from skypicket.cli.summary import print_status
    from skypicket.release.lookup import find_workspace, open_registry
    from skypicket.release.status import read_status

    with open_registry(name, find_workspace(name, workspace)) as registry:
        record = read_status(registry)
    print(json.dumps(record)) if as_json else print_status(record)


def promote(
    name: Name = None,
    version: Annotated[int | None, typer.Option(min=1, metavar="N", help="Default: the candidate.")] = None,
    data: Annotated[
        Path | None, typer.Option("--data", metavar="DATA", exists=True, help="Default: the workspace's.")
    ] = None,
    targets: Targets = None,
    policy: PolicyFile = None,
    approve: Annotated[bool, typer.Option("--approve", help="Let through a version that waits for approval.")] = False,
    override: Annotated[bool, typer.Option("--override", help="Skip every gate. It needs --reason.")] = False,
    reason: Reason = "",
    workspace: RegistryWorkspace = None,
    as_json: Json = False,
) -> None:
    """Make a version the champion, if it meets the policy and beats the present one."""
    if (override or policy or targets) and not reason.strip():
        raise UsageError("Each of --override, --policy and --target needs --reason, which goes into the audit trail.")
    from skypicket.cli.summary import print_promotion
    from skypicket.release import promotion
    from skypicket.release.location import CANDIDATE
    from skypicket.release.lookup import find_workspace, open_registry
    from skypicket.workspace.referee import choose_referee

    root = find_workspace(name, workspace)
    with open_registry(name, root) as registry:
        if not version and not registry.get(CANDIDATE):
            registry.require_model()
            raise UsageError(f"No version of {registry.name} is waiting. See `skypicket status`, or give --version.")
        challenger = registry.require(str(version or CANDIDATE))
        if override:
            outcome = promotion.override(registry, challenger.number, reason)
        else:
            referee = choose_referee(registry, challenger, root, data, policy, targets or [])
            if terms := [*filter(None, [policy, data]), *(targets or [])]:
                referee = replace(
                    referee, departure=f"Judged with {', '.join(map(str, terms))} ({reason or 'no reason given'})."
                )
            approval = (reason.strip() or "no reason given") if approve else None
            outcome = promotion.promote(registry, challenger.number, referee, approval=approval)
    print(json.dumps(outcome)) if as_json else print_promotion(outcome)


def rollback(
    name: Name = None, reason: Reason = "", workspace: RegistryWorkspace = None, as_json: Json = False
) -> None:
    """Make the previous champion the champion again."""
    from skypicket.release.lookup import find_workspace, open_registry
    from skypicket.release.promotion import roll_back

    with open_registry(name, find_workspace(name, workspace)) as registry:
        outcome = roll_back(registry, f"Rollback: {reason.strip() or 'no reason given'}")
    said = "{name} version {champion} is the champion again. Only an override can promote version {rolled_back} now."
    print(json.dumps(outcome) if as_json else said.format(**outcome))
