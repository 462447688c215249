"""Each task's image, resources, secrets, retries and caching."""

import re
from dataclasses import dataclass
from typing import Any

from kfp import dsl, kubernetes

from skypicket import __version__
from skypicket.kubeflow import components
from skypicket.kubeflow.parameters import GIVEN_GPU
from skypicket.kubeflow.source import STORAGE_KEYS
from skypicket.runtime.errors import UsageError
from skypicket.steps.graph import TRAINS

USES_GPU = (*TRAINS, "select", "score")
LIGHT = ("resolve", "finish", "fan_out", "snapshot", "register")
REACHES_DEVICES = ("prune", "export", "accept", "promote")
READS_REPOSITORY = ("resolve", "snapshot", "export", "evaluate", "accept", "promote", "compare")
# The others read the branch's head, a device, the clock or the registry, or follow a task that does.
CACHED = ("fan_out", "snapshot", "validate", "select", "score", "train", "ablate")
NOT_RETRIED = ("validate", "export", "accept")  # their usual failure is a verdict, which a retry would not change
USER = 10001


@dataclass(frozen=True)
class Cluster:
    image: str = f"skypicket:{__version__}"
    gpu_image: str = f"skypicket:{__version__}-cuda"
    gpus: int = 0
    cpus: int = 4
    memory_gb: int = 16
    at_once: int = 4

    def __post_init__(self) -> None:
        for image in (self.image, self.gpu_image):
            if not re.fullmatch(r"[a-z0-9][\w./:@-]*", image):
                raise UsageError(
                    f"{image!r} is not an image's name. Write REGISTRY/NAME:TAG or REGISTRY/NAME@sha256:HASH."
                )

    def component(self, name: str) -> Any:
        image = self.gpu_image if self.gpus and name in USES_GPU else self.image
        # Kubeflow's previews understand none of our outputs, and patch torch.save to look for them.
        return dsl.component(
            getattr(components, name), base_image=image, install_kfp_package=False, artifact_previews=False
        )

    def task(self, name: str, **arguments: Any) -> Any:
        task = self.component(name)(**arguments).set_caching_options(name in CACHED)
        cpus, memory = (1, 4) if name in LIGHT else (self.cpus, self.memory_gb)
        # The limit is also what tells the task how many threads to use.
        task.set_cpu_request(str(cpus)).set_cpu_limit(str(cpus)).set_memory_request(f"{memory}Gi").set_memory_limit(
            f"{memory}Gi"
        )
        if name not in NOT_RETRIED:
            # Argo counts the longest duration from the first attempt's start, and ends a retry when it is up.
            task.set_retry(3 if name in TRAINS else 1, "10s", backoff_max_duration="720h", policy="Always")
        if self.gpus and name in USES_GPU:
            task.set_accelerator_type("nvidia.com/gpu").set_accelerator_limit(self.gpus if name in TRAINS else 1)
            task.set_env_variable(GIVEN_GPU, "1")
            kubernetes.add_toleration(task, key="nvidia.com/gpu", operator="Exists", effect="NoSchedule")
        if name in TRAINS:
            kubernetes.empty_dir_mount(task, "shm", "/dev/shm", medium="Memory", size_limit=f"{memory // 4}Gi")
        kubernetes.set_image_pull_secrets(task, ["skypicket-registry"])  # Kubernetes only warns if there is none
        kubernetes.set_security_context(task, run_as_user=USER, run_as_non_root=True)
        kubernetes.add_pod_label(task, "skypicket/task", "device" if name in REACHES_DEVICES else "plain")
        _give_secrets(task, name)
        return task


def _give_secrets(task: Any, name: str) -> None:
    """Each is optional, and goes only to the tasks that use it."""

    def as_environment(secret: str, *keys: str) -> None:
        kubernetes.use_secret_as_env(task, secret, {key: key for key in keys}, optional=True)

    if name != "fan_out":
        as_environment("skypicket-mlflow", "MLFLOW_TRACKING_USERNAME", "MLFLOW_TRACKING_PASSWORD")
    if name in READS_REPOSITORY:
        # Under other names, as Kubeflow's launcher reads the usual ones for its own storage.
        kubernetes.use_secret_as_env(
            task, "skypicket-data", {key: f"DATA_{key}" for key in STORAGE_KEYS}, optional=True
        )
        kubernetes.use_secret_as_volume(task, "skypicket-git", "/secrets/git", optional=True)
    if name in REACHES_DEVICES:
        kubernetes.use_secret_as_volume(task, "skypicket-ssh", "/secrets/ssh", optional=True)
    if name == "finish":
        as_environment("skypicket-webhook", "SKYPICKET_WEBHOOK")
