"""What a device lacks. It asks through a plain shell, as Python may be among the missing."""

import shlex
import subprocess
from typing import NamedTuple

from skypicket.devices.connection import command_on, explain_failure, python_on
from skypicket.records import Record

TIMEOUT_SECONDS = 120


class Need(NamedTuple):
    name: str
    program: str  # Python that fails without it
    cure: str
    jetson_only: bool = False


_HAS = "import importlib.util as u; assert any(map(u.find_spec, {}))"
_ON_PATH = "import shutil; assert shutil.which('{}')"
NEEDS = (
    Need("Python 3.10 or later", "import sys; assert sys.version_info >= (3, 10)", "Install JetPack 6 or later."),
    Need("NumPy", "import numpy", "sudo apt install python3-numpy"),
    Need(
        "OpenCV 4.7 or later",
        "import cv2; cv2.dnn.NMSBoxesBatched",
        "sudo apt install nvidia-jetpack, or pip install opencv-python-headless",
    ),
    Need(
        "a back end",
        _HAS.format(["tensorrt", "openvino", "onnxruntime"]),
        "Install TensorRT, or pip install onnxruntime",
    ),
    Need(
        "2 GB free at home",
        "import os, shutil; assert shutil.disk_usage(os.path.expanduser('~')).free > 2e9",
        "Free some.",
    ),
    Need("a Jetson's system", "open('/etc/nv_tegra_release')", "Only a Jetson meets a policy that names one.", True),
    Need(
        "TensorRT 10 or 11",
        "import tensorrt as t; assert t.__version__[:3] in ('10.', '11.')",
        "sudo apt install nvidia-jetpack",
        True,
    ),
    Need("tegrastats", _ON_PATH.format("tegrastats"), "sudo apt install nvidia-l4t-tools", True),
    Need(
        "nvpmodel",
        _ON_PATH.format("nvpmodel"),
        "Put /usr/sbin on the PATH, or sudo apt install nvidia-l4t-nvpmodel",
        True,
    ),
)


def check_device(address: str) -> list[Record]:
    tests = [
        f"{shlex.join([python_on(address), '-c', need.program])} >/dev/null 2>&1 && echo has-{index}"
        for index, need in enumerate(NEEDS)
    ]
    command = command_on(address, ["sh", "-c", "; ".join([*tests, "true"])])
    try:
        result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired as error:
        raise explain_failure(address, -1, b"It gave no answer.") from error
    if result.returncode:
        raise explain_failure(address, result.returncode, result.stderr)
    return [
        {
            "need": need.name,
            "met": b"has-%d" % index in result.stdout.split(),
            "jetson_only": need.jetson_only,
            "cure": need.cure,
        }
        for index, need in enumerate(NEEDS)
    ]
