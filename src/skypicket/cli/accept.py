"""`skypicket accept`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from skypicket.cli.options import Json, Overrides, PolicyFile, RegistryWorkspace, Targets, refuse_output_inside
from skypicket.reports.files import ACCEPTANCE, JUNIT, REPORT
from skypicket.runtime.errors import SkypicketError, UsageError

if TYPE_CHECKING:
    from skypicket.config.policy import Policy


def accept(
    model: Annotated[str | None, typer.Argument(help="A bundle folder or a models:/ address.")] = None,
    data: Annotated[Path | None, typer.Argument(help="A labelled dataset.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where the verdict and the report are written.")
    ] = None,
    targets: Targets = None,
    policy: PolicyFile = None,
    check: Annotated[bool, typer.Option("--check", help="Only list what each target lacks.")] = False,
    overrides: Overrides = None,
    workspace: RegistryWorkspace = None,
    as_json: Json = False,
) -> None:
    """Test a model on its devices and on video, against a policy."""
    from skypicket.config.parsing import with_overrides, with_values
    from skypicket.config.policy import read_policy
    from skypicket.config.settings import Settings

    if data and out and not check:
        refuse_output_inside(data, out)
        for earlier in (ACCEPTANCE, JUNIT, REPORT):  # or a pass would outlive a test that cannot start
            (out / earlier).unlink(missing_ok=True)
    settings = with_overrides(Settings(), overrides or [], ("accept", "field", "target", "evaluate", "data"))
    given = {"accept.targets": targets, "accept.policy": policy}
    settings = with_values(settings, {key: value for key, value in given.items() if value}, "--target")
    rules = read_policy(settings.accept.policy)
    if check:
        return _check([each.device for each in settings.acceptance.targets], rules, as_json)
    if not (model and data and out):
        raise UsageError("Give MODEL, DATA and --out, or else --check.")
    from skypicket.acceptance.field_trial import field_clips
    from skypicket.acceptance.trial import stop_unless_passed, try_bundle
    from skypicket.api import open_model
    from skypicket.cli import summary
    from skypicket.data.for_scoring import read_for_scoring
    from skypicket.reports.acceptance_report import write_acceptance
    from skypicket.reports.bundle_report import report_on_bundle

    bundle = open_model(model, workspace)
    field_clips(settings.field, settings.data)  # fails now, not after the devices
    dataset, split = read_for_scoring(data, settings.data)
    scores = report_on_bundle(bundle, dataset, split, settings.evaluate, out)
    verdict = try_bundle(bundle, dataset, scores, settings.acceptance, rules, out)
    write_acceptance(verdict, out / REPORT, out)
    if as_json:
        print(json.dumps(verdict | {"report": str(out.resolve() / REPORT)}))
    else:
        summary.print_scores(scores)
        summary.print_field(verdict["field"])
        if verdict["passed"]:  # a failure names the report itself
            summary.out.print(f"Report  {out / REPORT}")
    return stop_unless_passed(verdict, out / REPORT)


def _check(addresses: list[str], policy: Policy, as_json: bool) -> None:
    from skypicket.acceptance.requirements import stop_if_unfit
    from skypicket.devices.readiness import check_device
    from skypicket.devices.target import describe_device

    results = {address: check_device(address) for address in addresses}
    lines = [
        f"{address}: {'has' if row['met'] else 'LACKS'} {row['need']}"
        + ("" if row["met"] else f"{' (only a Jetson needs it)' if row['jetson_only'] else ''}. {row['cure']}")
        for address, rows in results.items()
        for row in rows
    ]
    print(json.dumps(results) if as_json else "\n".join(lines))
    unfit = [address for address, rows in results.items() if not all(row["met"] or row["jetson_only"] for row in rows)]
    if unfit:
        raise SkypicketError(f"{unfit[0]} cannot run a model yet.")
    stop_if_unfit(policy, {address: describe_device(address) for address in addresses})
