import ast
import json
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import REPOSITORY, call, fixed_bundle

from skypicket import Detector
from skypicket.runtime import boxes
from skypicket.runtime.bundle import MANIFEST, ONNX, Bundle
from skypicket.runtime.errors import SkypicketError, UsageError
from skypicket.runtime.host import memory_limit, usable_cores
from skypicket.runtime.images import letterbox, read_image, write_image

ROWS = [
    [8, 8, 24, 16, 0.9, 0.0],
    [10, 8, 26, 16, 0.3, 0.0],  # the same drone again, which pulls its box a quarter of the way
    [56, 20, 80, 30, 0.0, 0.6],  # reaches past the edge
    [30, 2, 40, 12, 0.3, 0.0],  # under the threshold
    [8, 40, 24, 60, 0.9, 0.0],  # in the padding below a wide frame
]
WIDE = np.zeros((320, 640, 3), np.uint8)


@pytest.fixture
def bundle(tmp_path):
    return fixed_bundle(tmp_path / "bundle", ROWS).folder


def test_boxes_come_back_in_source_pixels_after_nms(bundle):
    assert list(Detector.load(bundle)(WIDE)) == [
        {"class": "drone", "score": 0.9, "xyxy": [85, 80, 245, 160]},
        {"class": "bird", "score": 0.6, "xyxy": [560, 200, 640, 300]},
    ]
    assert Detector.load(bundle, threshold=0.001)(WIDE).xyxy[0].tolist() == pytest.approx([85, 80, 245, 160])
    assert [len(Detector.load(bundle, threshold=threshold)(WIDE)) for threshold in (0.2, 1)] == [3, 0]


@given(st.integers(40, 900), st.integers(40, 900))
def test_letterbox_factors_say_where_the_pixels_went(height, width):
    image = np.zeros((height, width, 3), np.uint8)
    image[height // 2 :, width // 2 :] = 255
    frame, factors = letterbox(image, (128, 160))
    rows, columns = np.nonzero(frame[..., 0] > 127)
    expected = np.array([width // 2, height // 2, width, height]) * factors
    assert frame.shape == (128, 160, 3)
    assert np.abs([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1] - expected).max() <= 1


def test_shrinking_never_skips_a_small_object():
    for offset in range(8):
        image = np.zeros((512, 512, 3), np.uint8)
        image[offset : offset + 2, offset : offset + 2] = 255
        assert letterbox(image, (64, 64))[0].any()


@pytest.mark.parametrize("image", [None, "a.jpg", WIDE[..., 0], WIDE.astype(float), WIDE[:0]])
def test_a_wrong_array_is_explained(image, bundle):
    with pytest.raises(UsageError, match="uint8 BGR"):
        Detector.load(bundle)(image)


def test_nan_output_is_an_error_and_not_an_empty_sky(tmp_path):
    with pytest.raises(SkypicketError, match="NaN"):
        Detector.load(fixed_bundle(tmp_path / "nan", [[0, 0, 1, 1, np.nan, 0]]).folder)
    with pytest.raises(SkypicketError, match="NaN"):
        Detector(lambda frame: np.full((5, 1), np.nan), ("drone",), (64, 64), 0.5, 0.5)(WIDE)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / ONNX).write_bytes(b"other"), "was changed"),
        (lambda folder: (folder / ONNX).unlink(), "missing"),
        (lambda folder: (folder / MANIFEST).write_text("{"), "damaged"),
        (lambda folder: (folder / MANIFEST).write_text('{"format_version": 99}'), "newer"),
        (lambda folder: (folder / MANIFEST).unlink(), "not a bundle"),
    ],
)
def test_a_damaged_bundle_is_refused(damage, message, bundle):
    damage(bundle)
    with pytest.raises(SkypicketError, match=message):
        Bundle.open(bundle)


def test_container_quotas_are_respected(tmp_path):
    unlimited = usable_cores(tmp_path)
    (tmp_path / "cpu.max").write_text("max 100000")
    assert usable_cores(tmp_path) == unlimited
    (tmp_path / "cpu.max").write_text("150000 100000")
    (tmp_path / "memory.max").write_text("1000000")
    assert (usable_cores(tmp_path), memory_limit(tmp_path)) == (1, 1000000)


def test_detect_goes_on_past_a_bad_image_and_draws_the_rest(bundle, tmp_path):
    write_image(tmp_path / "in/b/étage 2.png", WIDE)
    (tmp_path / "in/a.jpg").write_text("not an image")
    result = call("skypicket", "detect", bundle, tmp_path / "in", "--json", "--save", tmp_path / "drawn", code=1)
    [line] = map(json.loads, result.stdout.splitlines())
    assert (line["source"], line["frame"], len(line["detections"])) == (str(tmp_path / "in/b/étage 2.png"), 0, 2)
    assert "a.jpg" in result.stderr
    assert read_image(tmp_path / "drawn/b/étage 2.png")[160, 85:245].any(axis=1).all()
    assert (
        "over the originals"
        in call("skypicket", "detect", bundle, tmp_path / "in", "--save", tmp_path / "in", code=2).stderr
    )


@pytest.mark.parametrize(
    ("program", "unwanted"),
    [
        ("import skypicket.cli.main", {"numpy", "pydantic", "dvc"}),
        (
            "from skypicket import Detector; Detector.load(sys.argv[1])",
            {"torch", "mlflow", "pydantic", "openvino_telemetry.main"},
        ),
    ],
)
def test_heavy_libraries_stay_unloaded(program, unwanted, bundle):
    loaded = call(sys.executable, "-c", f"import sys; {program}; print(*sys.modules)", bundle).stdout.split()
    assert not unwanted & set(loaded)


def test_the_runtime_is_python_3_10_and_imports_itself_relatively():
    for file in (REPOSITORY / "src/skypicket/runtime").rglob("*.py"):
        tree = ast.parse(file.read_text(), feature_version=(3, 10))
        assert not [node for node in ast.walk(tree) if "skypicket" in (getattr(node, "module", None) or "")]


def test_suppression_of_a_crowd_equals_suppression_of_all_its_rows_at_once():
    rng = np.random.default_rng(0)
    corners = rng.random((2000, 2), np.float32) * 100
    xyxy, scores, class_ids = np.hstack([corners, corners + 30]), np.linspace(1, 0.01, 2000), rng.integers(0, 2, 2000)
    everything = boxes.suppress(xyxy, scores, class_ids, 0.5, 2000)
    assert 60 < len(everything) < 300
    for most in (5, 60, 300):
        assert boxes.suppress(xyxy, scores, class_ids, 0.5, most).tolist() == everything[:most].tolist()


def decoded(rows, threshold):
    detector = Detector(lambda _: np.array(rows, np.float32).T, ("drone",), (64, 64), threshold, 0.5)
    return detector(np.zeros((64, 64, 3), np.uint8))


def test_a_tight_and_a_loose_box_that_their_neighbours_draw_together_become_one():
    tight, loose, between = [24, 24, 40, 40, 0.7], [20, 20, 44, 44, 0.6], [22, 22, 42, 42, 0.4]
    assert len(decoded([tight, loose], 0.5)) == 2
    assert decoded([tight, loose, *[between] * 4], 0.5).scores.tolist() == pytest.approx([0.7])


@given(st.integers(0, 2**32))
def test_no_two_boxes_of_a_class_overlap_beyond_the_limit_and_a_threshold_only_drops_boxes(seed):
    rng = np.random.default_rng(seed)
    centres, halves = rng.normal(32, 2, (30, 2)), rng.uniform(5, 16, (30, 1))
    rows = np.hstack([centres - halves, centres + halves, rng.random((30, 1))])
    every, sure = decoded(rows, 0.001), decoded(rows, 0.6)
    assert np.triu(boxes.box_iou(every.xyxy, every.xyxy), 1).max() <= 0.5001
    assert sure.xyxy.tolist() == every.xyxy[every.scores >= 0.6].tolist()
