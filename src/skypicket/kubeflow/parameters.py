"""What a user gives a pipeline. The same check runs before a run is sent, and in its first task."""

import json
import posixpath
import re
import shlex
from dataclasses import asdict, dataclass

from skypicket.config.parsing import flatten, from_profile, parse_overrides, with_overrides, with_study, with_values
from skypicket.config.settings import Settings
from skypicket.models.names import check_names
from skypicket.records import digest_of
from skypicket.runtime.errors import UsageError

PIPELINES = ("release", "retrain", "ablation")
IN_CLUSTER_MLFLOW = "http://mlflow.skypicket.svc.cluster.local:5000"
UNCHANGED = "unchanged"  # what the first task gives in place of a run
GIVEN_GPU = "SKYPICKET_GIVEN_GPU"  # set in the pods that have one
LOGIN = re.compile(r"https?://[^/]*@|://[^/]*:[^/]*@")


@dataclass(frozen=True)
class Parameters:
    data_repo: str
    model_name: str
    data_path: str = "data"
    data_rev: str = "HEAD"
    profile: str = "default"
    settings: str = ""  # KEY=VALUE words, quoted as in a shell
    tracking_uri: str = IN_CLUSTER_MLFLOW
    study: str = ""

    def checked(self) -> Settings:
        for name in ("data_repo", "model_name", "data_path", "data_rev", "tracking_uri"):
            if not getattr(self, name).strip():
                raise UsageError(f"{name} is empty.")
        if LOGIN.search(self.data_repo) or LOGIN.search(self.tracking_uri):
            raise UsageError(
                "An address holds a login, which everyone who sees the run could read. Put it in a secret."
            )
        if posixpath.isabs(self.data_path) or ".." in self.data_path.split("/"):
            raise UsageError(f"data_path is {self.data_path}. Give a path inside data_repo.")
        try:
            words = shlex.split(self.settings)
        except ValueError as error:
            raise UsageError("A quotation mark in settings is not closed.") from error
        settings = from_profile(self.profile)
        settings = with_overrides(with_study(settings, self.study) if self.study else settings, words)
        if any(word.startswith("registry.name") for word in words):
            raise UsageError("Give the model's name as model_name, and not among the settings.")
        if any(not file.is_absolute() for _, file in settings.ablation.prediction_files):
            raise UsageError("ablation.predictions is not read from data_repo. Give paths that the tasks can open.")
        check_names(settings.ablation.models if self.study else settings.models)
        return with_values(settings, {"registry.name": self.model_name}, "model_name")

    def refuse_to_drop(self, workspace: Settings) -> None:
        """A run takes no settings from a workspace. It must not silently skip its gates, or read its data otherwise."""
        own, usual = (flatten(each.model_dump()) for each in (workspace, from_profile(workspace.profile)))
        given = parse_overrides(shlex.split(self.settings))
        sections = ("data",) if self.study else ("data", "target", "field", "accept")
        changed = (key for key in own if key.partition(".")[0] in sections and own[key] != usual[key])
        if dropped := [key for key in changed if key not in given]:
            words = shlex.join(f"{key}={json.dumps(own[key], ensure_ascii=False)}" for key in dropped)
            raise UsageError(
                f"The workspace sets {words}, but a pipeline does not take its settings from params.yaml. "
                "Give each among the settings, with the value and the paths that this run should use."
            )

    def arguments(self) -> dict[str, str]:
        return {name: value for name, value in asdict(self).items() if name != "study" or value}

    def job_tag(self, job: str) -> str:
        """By this the exit task finds the run's records, as it may not read another task's output."""
        return f"job_{digest_of([job, asdict(self)])[:16]}"
