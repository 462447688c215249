"""The parts of ultralytics that the benchmarks time, which a new PyTorch can break."""

import sys

import pytest
from support import REPOSITORY, call

PREDICT = """
import sys, pathlib, numpy
from benchmarks.ultralytics_paths import export, open_model, save_stock
exported = export(save_stock("yolo11n", 2, pathlib.Path(sys.argv[1])), sys.argv[2], [64, 96])
found = open_model(exported).predict(numpy.zeros((64, 96, 3), "uint8"), imgsz=[64, 96], conf=0, verbose=False)
print(len(found[0].boxes))
"""


@pytest.mark.parametrize("kind", ["onnx", "openvino"])
def test_ultralytics_predicts_with_its_own_export(kind, tmp_path):
    boxes = call(sys.executable, "-c", PREDICT, tmp_path, kind, cwd=REPOSITORY).stdout.split()[-1]
    assert int(boxes) > 0
