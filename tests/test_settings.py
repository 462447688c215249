import pytest
from support import REPOSITORY

from skypicket.config.params_file import read_params, write_params
from skypicket.config.parsing import flatten, from_profile, with_overrides
from skypicket.config.profiles import PROFILES
from skypicket.config.settings import Settings
from skypicket.runtime.errors import UsageError


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("train.minuts=3", "Did you mean train.minutes"),
        ("minutes=3", "Did you mean train.minutes"),
        ("model=yolo11n", "Did you mean models"),
        ("train.minutes", "KEY=VALUE"),
        ("train.minutes=0", "train.minutes cannot be 0"),
        ("train.minutes=.nan", "train.minutes cannot be nan"),
        ("train.steps=true", "should be a number"),
        ("train.image_size=100", "multiple of 32"),
        ("train.optimizer=auto", "'adamw' or 'sgd'"),
        ("models=[]", "at least 1"),
        ("models=[a, a]", "listed twice"),
        ("models=[a;rm]", "letters, digits"),
        ("registry.name=a'b", "letters, digits"),
        ("models=[a", "not valid YAML"),
        ("ablation.seeds=5", "give a list"),
        ("train.frames_share=1", "less than or equal to 0.8"),
        ("target.camera=16:9", "WIDTHxHEIGHT"),
        ("target.device=ssh://-oProxyCommand=x", "local or ssh://"),
        ("target.device=ssh://me:secret@host", "no password"),
        ("export.precisions=[fp8]", "'fp16' or 'int8'"),
        ("prune.gflops=46", "less than or equal to 1"),
        ("profile=sample", "--profile"),
    ],
)
def test_a_wrong_setting_names_its_cure(override, message):
    with pytest.raises(UsageError, match=message):
        with_overrides(Settings(), [override])


def test_values_are_read_as_people_type_them():
    settings = with_overrides(Settings(), ["models=yolo11n, yolo26n", "train.learning_rate=1e-3", "registry.name=no"])
    assert (settings.models, settings.train.learning_rate, settings.registry.name) == (
        ["yolo11n", "yolo26n"],
        0.001,
        "no",
    )


def test_a_new_budget_replaces_the_profiles_and_two_are_refused():
    train = with_overrides(from_profile("paper"), ["train.steps=5"]).train
    assert (train.steps, train.epochs) == (5, None)
    with pytest.raises(UsageError, match="steps and minutes"):
        with_overrides(Settings(), ["train.steps=5", "train.minutes=1"])


@pytest.mark.parametrize("profile", PROFILES)
def test_only_the_sample_profile_lowers_gates(profile):
    assert (from_profile(profile).accept == Settings().accept) == (profile != "sample")


@pytest.mark.parametrize("profile", PROFILES)
def test_params_survive_a_round_trip_with_the_users_comments(profile, tmp_path):
    path = tmp_path / "params.yaml"
    path.write_bytes(b"\xef\xbb\xbf# for the north mast\r\nmodels: [yolo26n]\r\n")
    write_params(path, from_profile(profile))
    assert read_params(path) == from_profile(profile)
    assert "# for the north mast" in path.read_text()


@pytest.mark.parametrize(
    ("text", "message"),
    [("train:\n  sed: 1\n", "Did you mean train.seed"), ("a: 1\na: 2\n", "line 2"), ("", "key: value")],
)
def test_a_wrong_params_file_is_refused(text, message, tmp_path):
    (tmp_path / "params.yaml").write_text(text)
    with pytest.raises(UsageError, match=message):
        read_params(tmp_path / "params.yaml")


def test_every_setting_is_documented():
    page = (REPOSITORY / "docs/settings.md").read_text()
    assert [key for key in flatten(Settings().model_dump()) if f"`{key}`" not in page] == []


def test_a_section_whose_keys_are_all_commented_out_keeps_its_defaults(tmp_path):
    (tmp_path / "params.yaml").write_text("registry:\n  # name: mast\ntrain:\n  seed: 3\n")
    assert read_params(tmp_path / "params.yaml") == with_overrides(Settings(), ["train.seed=3"])


def test_a_non_breaking_space_is_named(tmp_path):
    (tmp_path / "params.yaml").write_text("profile:\u00a0default\ntrain:\n  seed: 3\n", encoding="utf-8")
    with pytest.raises(UsageError, match="non-breaking spaces"):
        read_params(tmp_path / "params.yaml")


@pytest.mark.parametrize("key", ["data.rename", "data.drop", "accept.targets", "ablation.predictions"])
def test_a_list_that_is_given_twice_loses_nothing_unnoticed(key):
    with pytest.raises(UsageError, match="Join the values with commas"):
        with_overrides(Settings(), [f"{key}=a=b", f"{key}=c=d"])
