"""`skypicket kubeflow`."""

import json
import os
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from skypicket.cli.options import Json, Overrides, refuse_output_inside
from skypicket.runtime.errors import SkypicketError, UsageError

if TYPE_CHECKING:
    from skypicket.kubeflow.parameters import Parameters
    from skypicket.kubeflow.pods import Cluster

app = typer.Typer(help="Compile, run, upload and schedule the Kubeflow pipelines.", no_args_is_help=True)

Pipeline = Annotated[Literal["release", "retrain", "ablation"], typer.Argument()]
Repo = Annotated[str, typer.Argument(help="The git address of a DVC repository. For run-local, also a plain dataset.")]
Name = Annotated[str, typer.Option("--name", metavar="NAME", help="The registered model.")]
DataPath = Annotated[str, typer.Option(metavar="PATH", help="The dataset's path in the repository.")]
Rev = Annotated[str, typer.Option("--rev", metavar="REV", help="A branch, tag or commit.")]
Profile = Annotated[str, typer.Option(metavar="NAME", help="default, sample or paper.")]
Study = Annotated[str, typer.Option(metavar="NAME", help="For ablation: a study, or models joined by commas.")]
Tracking = Annotated[str | None, typer.Option(metavar="URL", help="MLflow, as the tasks reach it.")]
Host = Annotated[str, typer.Option(metavar="URL", envvar="KUBEFLOW_HOST", help="The Kubeflow Pipelines server.")]
Namespace = Annotated[
    str | None, typer.Option(metavar="NAME", envvar="KUBEFLOW_NAMESPACE", help="Your profile's namespace.")
]
TokenFile = Annotated[
    Path | None, typer.Option(metavar="FILE", exists=True, help="A bearer token. Default: KUBEFLOW_TOKEN.")
]
Image = Annotated[str | None, typer.Option(metavar="NAME", help="The image that tasks run in.")]
GpuImage = Annotated[str | None, typer.Option(metavar="NAME", help="The image of tasks that have a GPU.")]
Gpus = Annotated[int, typer.Option(min=0, max=64, metavar="N", help="GPUs for each training task.")]
Cpus = Annotated[int | None, typer.Option(min=1, metavar="N", help="Cores for each heavy task. Default: 4.")]
Memory = Annotated[int | None, typer.Option(min=4, metavar="N", help="Memory for each heavy task. Default: 16.")]
AtOnce = Annotated[int | None, typer.Option(min=1, metavar="N", help="Trainings that run in parallel. Default: 4.")]


@app.command("compile")
def compile_all(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the YAML is written.")],
    image: Image = None,
    gpu_image: GpuImage = None,
    gpus: Gpus = 0,
    cpus: Cpus = None,
    memory_gb: Memory = None,
    at_once: AtOnce = None,
) -> None:
    """Write the three pipelines, to upload in the UI."""
    from skypicket.kubeflow.parameters import PIPELINES
    from skypicket.kubeflow.pipelines import compile_pipeline

    cluster = _cluster(image=image, gpu_image=gpu_image, gpus=gpus, cpus=cpus, memory_gb=memory_gb, at_once=at_once)
    for name in PIPELINES:
        print(compile_pipeline(name, cluster, out / f"{name}.yaml"))


@app.command()
def upload(
    host: Host,
    namespace: Namespace = None,
    token_file: TokenFile = None,
    image: Image = None,
    gpu_image: GpuImage = None,
    gpus: Gpus = 0,
    cpus: Cpus = None,
    memory_gb: Memory = None,
    at_once: AtOnce = None,
    as_json: Json = False,
) -> None:
    """Compile the three pipelines, and upload those that have changed."""
    if not image:
        raise UsageError("Give --image, the Skypicket image in a registry that the cluster can pull from.")
    from skypicket.kubeflow.parameters import PIPELINES
    from skypicket.kubeflow.server import connected

    cluster = _cluster(image=image, gpu_image=gpu_image, gpus=gpus, cpus=cpus, memory_gb=memory_gb, at_once=at_once)
    with connected(host, namespace, token_file) as server:
        results = [server.upload(name, cluster) for name in PIPELINES]
    lines = [f"{each['pipeline']} {'was uploaded' if each['changed'] else 'is up to date'}." for each in results]
    print(json.dumps(results) if as_json else "\n".join(lines))


@app.command("run-local")
def run_local(
    pipeline: Pipeline,
    repo: Repo,
    name: Name,
    data_path: DataPath = "data",
    rev: Rev = "HEAD",
    profile: Profile = "default",
    overrides: Overrides = None,
    study: Study = "lams",
    tracking_uri: Tracking = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Keep each task's outputs here.")] = None,
    as_json: Json = False,
) -> None:
    """Run a compiled pipeline on this machine. `run-local retrain` suits cron."""
    from skypicket.cli.summary import print_promotion
    from skypicket.kubeflow.local_run import run_locally
    from skypicket.kubeflow.source import data_path_in, is_plain
    from skypicket.release.location import absolute_uri, database_file, embedded_uri

    if Path(repo).exists():
        repo = str(Path(repo).resolve())
        if out:
            refuse_output_inside(Path(repo), out)
    elif ":" not in repo:
        raise UsageError(f"{repo} does not exist, and is not an address.")
    uri = absolute_uri(tracking_uri or os.environ.get("MLFLOW_TRACKING_URI") or embedded_uri(Path()))
    database = database_file(uri)
    if database and is_plain(repo) and database.is_relative_to(Path(repo, data_path_in(repo, data_path))):
        raise UsageError(f"{database} lies inside the data. Run from another folder, or give --tracking-uri.")
    summary = run_locally(
        pipeline, _parameters(pipeline, repo, name, data_path, rev, profile, overrides, uri, study), out
    )
    if as_json:
        print(json.dumps(summary))
    elif "promoted" in summary:
        print_promotion(summary)
    elif summary["succeeded"]:
        print(
            "Nothing has changed since the last run."
            if summary["skipped"]
            else f"The results are in MLflow run {summary['mlflow_run']}."
        )
    if not summary["succeeded"]:
        raise SkypicketError(summary.get("error") or "The pipeline failed. The log above has the cause.")


@app.command()
def submit(
    pipeline: Pipeline,
    repo: Repo,
    name: Name,
    host: Host,
    data_path: DataPath = "data",
    rev: Rev = "HEAD",
    profile: Profile = "default",
    overrides: Overrides = None,
    study: Study = "lams",
    tracking_uri: Tracking = None,
    namespace: Namespace = None,
    token_file: TokenFile = None,
    as_json: Json = False,
) -> None:
    """Start a run of an uploaded pipeline."""
    from skypicket.kubeflow.server import connected

    parameters = _for_cluster(
        _parameters(pipeline, repo, name, data_path, rev, profile, overrides, tracking_uri, study)
    )
    with connected(host, namespace, token_file) as server:
        result = server.submit(pipeline, parameters)
    print(json.dumps(result) if as_json else f"Started run {result['run_id']}.")


@app.command()
def schedule(
    cron: Annotated[str, typer.Argument(help="Five fields in UTC, as in '0 3 * * 1', or `off`.")],
    repo: Repo,
    name: Name,
    host: Host,
    data_path: DataPath = "data",
    rev: Rev = "HEAD",
    profile: Profile = "default",
    overrides: Overrides = None,
    tracking_uri: Tracking = None,
    namespace: Namespace = None,
    token_file: TokenFile = None,
    as_json: Json = False,
) -> None:
    """Retrain a model on a schedule. This replaces its earlier schedule."""
    from skypicket.kubeflow.cron import to_kubeflow
    from skypicket.kubeflow.server import connected

    converted, times = (None, []) if cron == "off" else to_kubeflow(cron)
    parameters = _for_cluster(_parameters("retrain", repo, name, data_path, rev, profile, overrides, tracking_uri, ""))
    with connected(host, namespace, token_file) as server:
        result = server.schedule(converted, parameters) | {
            "cron": converted,
            "next": [each.isoformat() for each in times],
        }
    state = "scheduled. Next, in UTC:" if times else "not scheduled."
    said = f"{name} is {'now' if result['changed'] else 'already'} {state}"
    print(json.dumps(result) if as_json else "\n  ".join([said, *(f"{each:%a %Y-%m-%d %H:%M}" for each in times)]))


def _cluster(**given: Any) -> Cluster:
    from skypicket.kubeflow.pods import Cluster

    if given["gpus"] and bool(given["image"]) != bool(given["gpu_image"]):
        raise UsageError("--gpus needs both --image and --gpu-image.")
    return Cluster(**{name: value for name, value in given.items() if value is not None})


def _parameters(
    pipeline: str,
    repo: str,
    name: str,
    path: str,
    rev: str,
    profile: str,
    overrides: list[str] | None,
    uri: str | None,
    study: str,
) -> Parameters:
    from skypicket.kubeflow.parameters import IN_CLUSTER_MLFLOW, Parameters

    study = study if pipeline == "ablation" else ""
    parameters = Parameters(
        repo, name, path, rev, profile, shlex.join(overrides or []), uri or IN_CLUSTER_MLFLOW, study
    )
    parameters.checked()
    return parameters


def _for_cluster(parameters: Parameters) -> Parameters:
    if ":" not in parameters.data_repo:
        raise UsageError(
            f"A pod cannot read {parameters.data_repo} on this machine. Give the repository's git address."
        )
    if not parameters.tracking_uri.startswith(("http://", "https://")):
        raise UsageError("--tracking-uri must be an MLflow server, as a pod's own files do not last.")
    return parameters
