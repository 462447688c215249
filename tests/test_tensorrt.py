"""The TensorRT back end, against a strict fake and, where there is one, a real GPU."""

import ctypes
import gc
import hashlib
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import fake_tensorrt
import numpy as np
import onnx
import onnxruntime
import pytest
from fake_cuda import ILLEGAL_ADDRESS, NO_DEVICE, OUT_OF_MEMORY, MisuseError
from onnx import TensorProto, helper, numpy_helper

from skypicket.runtime.backends.cuda import Buffer, Gpu
from skypicket.runtime.backends.tensor_rt import TensorRtBackend
from skypicket.runtime.bundle import file_digest
from skypicket.runtime.errors import SkypicketError
from skypicket.runtime.host import cache_folder

SHAPE = (16, 24, 3)
PRECISIONS = ["fp32", "fp16", "int8"]
FRAMES = np.random.default_rng(0).integers(0, 256, (8, *SHAPE), np.uint8)


def write_model(path, precision="fp32", seed=0, activation="Tanh", output="boxes"):
    """One strided convolution, typed as the exporter types each precision."""
    weights = np.random.default_rng(seed).normal(0, 0.1, (6, 3, 4, 4))
    constants = {
        "weights": weights.astype(np.float16 if precision == "fp16" else np.float32),
        "white": np.array(255, np.float32),
        "shape": np.array([1, 6, 24]),
    }
    node = helper.make_node
    nodes = [
        node("Cast", ["frames"], ["floats"], to=TensorProto.FLOAT),
        node("Div", ["floats", "white"], ["scaled"]),
        node("Transpose", ["scaled"], ["planes"], perm=[0, 3, 1, 2]),
    ]
    operands = ["planes", "weights"]
    if precision == "fp16":
        nodes.append(node("Cast", ["planes"], ["halves"], to=TensorProto.FLOAT16))
        operands = ["halves", "weights"]
    if precision == "int8":
        for name, peak in ("planes", 1), ("weights", np.abs(weights).max((1, 2, 3))):
            constants[f"{name}_scale"] = np.array(peak / 127, np.float32)
            constants[f"{name}_zero"] = np.zeros(np.shape(peak), np.int8)
            grid = [f"{name}_scale", f"{name}_zero"]
            nodes.append(node("QuantizeLinear", [name, *grid], [f"{name}_q"], axis=0))
            nodes.append(node("DequantizeLinear", [f"{name}_q", *grid], [f"{name}_dq"], axis=0))
        operands = ["planes_dq", "weights_dq"]
    nodes += [
        node("Conv", operands, ["features"], strides=[4, 4]),
        node(activation, ["features"], ["active"]),
        node("Cast", ["active"], ["full"], to=TensorProto.FLOAT),
        node("Reshape", ["full", "shape"], [output]),
    ]
    graph = helper.make_graph(
        nodes,
        "small",
        [helper.make_tensor_value_info("frames", TensorProto.UINT8, (1, *SHAPE))],
        [helper.make_tensor_value_info(output, TensorProto.FLOAT, (1, 6, 24))],
        [numpy_helper.from_array(value, name) for name, value in constants.items()],
    )
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8), path)
    return path


def expected(model):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    return np.stack([session.run(None, {"frames": frame[None]})[0][0] for frame in FRAMES])


def assert_answers(backend, model):
    np.testing.assert_array_equal([backend(frame) for frame in FRAMES], expected(model))


def held(fake):
    return len(fake.cuda.device), len(fake.cuda.pinned), len(fake.cuda.streams)


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "côte d'azur"))


@pytest.fixture
def model(tmp_path):
    return write_model(tmp_path / "model.onnx")


@pytest.fixture
def install(monkeypatch):
    fakes = []

    def install_one(*arguments, **gpu):
        fakes.append(fake_tensorrt.install(monkeypatch, *arguments, **gpu))
        return fakes[-1]

    yield install_one
    assert [misuse for fake in fakes for misuse in fake.cuda.misuses] == []
    assert not any(fake.cuda.thread.contexts for fake in fakes)


@pytest.fixture
def fake(install):
    return install()


@pytest.mark.parametrize("version", ["10.3.0", "10.16.1.11", "11.4.0.106"])
@pytest.mark.parametrize("precision", PRECISIONS)
def test_answers_match_onnx_runtime_and_outlast_later_calls(install, tmp_path, version, precision):
    install(version)
    model = write_model(tmp_path / "model.onnx", precision)
    backend = TensorRtBackend(model)
    answers = [backend(frame) for frame in FRAMES]
    del backend
    assert (answers[0].shape, answers[0].dtype) == ((6, 24), np.float32)
    assert not np.allclose(answers[0], answers[1])
    np.testing.assert_array_equal(answers, expected(model))


def test_an_engine_is_built_and_announced_once(fake, model, tmp_path, capsys):
    first = TensorRtBackend(model)
    said = capsys.readouterr()
    assert (said.out, said.err.count("may take minutes")) == ("", 1)
    second = TensorRtBackend(shutil.copy(model, tmp_path / "renamed.onnx"))
    assert capsys.readouterr() == ("", "")
    assert len(fake.builds) == 1
    assert second.engine_path == first.engine_path
    assert first.engine_path.is_relative_to(cache_folder() / "engines")
    assert first.engine_path.stem == file_digest(model)
    assert_answers(second, model)


def test_the_cached_engine_is_a_plain_one(fake, model):
    backend = TensorRtBackend(model)
    with Gpu().current():
        assert fake.module.Runtime(fake.logger()).deserialize_cuda_engine(backend.engine_path.read_bytes())


def test_each_build_has_its_own_log_and_shares_timings(fake, model, tmp_path):
    backends = [TensorRtBackend(model), TensorRtBackend(write_model(tmp_path / "other.onnx", seed=1))]
    assert fake.builds == [0, 1]
    for number, backend in enumerate(backends, 1):
        assert backend.log_path.parent == backend.engine_path.parent
        assert backend.log_path.read_text() == f"INFO: Engine generation {number} completed\n"
    assert_answers(backends[0], model)
    assert_answers(backends[1], tmp_path / "other.onnx")


@pytest.mark.parametrize("trouble", ["damage", "create_timing_cache", "set_timing_cache"])
def test_unusable_timings_are_replaced(fake, model, tmp_path, trouble):
    timings = TensorRtBackend(model).engine_path.with_name("timings.cache")
    if trouble == "damage":
        timings.write_bytes(timings.read_bytes()[:-3])
    fake.failing = {trouble}
    TensorRtBackend(write_model(tmp_path / "second.onnx", seed=1))
    fake.failing = set()
    TensorRtBackend(write_model(tmp_path / "third.onnx", seed=2))
    assert fake.builds == [0, 0, 1]


@pytest.mark.parametrize("change", [{"version": "10.3.0.30"}, {"name": "Thor / T5000"}, {"capability": (11, 0)}])
def test_another_tensorrt_or_gpu_gets_its_own_engine(install, model, change):
    install()
    first = TensorRtBackend(model).engine_path
    changed = install(**change)
    second = TensorRtBackend(model).engine_path
    assert changed.builds == [0]
    assert first != second
    assert first.parent.parent == second.parent.parent


@pytest.mark.parametrize("damage", ["emptied", "cut short", "one bit", "no digest", "other version"])
def test_a_bad_cached_engine_is_rebuilt(fake, model, damage):
    path = TensorRtBackend(model).engine_path
    plan, digest = path.read_bytes(), path.with_suffix(".sha256")
    if damage == "no digest":
        digest.unlink()
    elif damage == "other version":
        path.write_bytes(plan.replace(b"10.3.0", b"10.2.0"))
        digest.write_text(hashlib.sha256(path.read_bytes()).hexdigest())
    else:
        flipped = bytearray(plan)
        flipped[len(plan) // 2] ^= 1
        path.write_bytes({"emptied": b"", "cut short": plan[:-100], "one bit": flipped}[damage])
    assert_answers(TensorRtBackend(model), model)
    TensorRtBackend(model)
    assert len(fake.builds) == 2
    assert path.read_bytes() == plan


def test_a_full_disk_leaves_no_partial_engine(fake, model, monkeypatch):
    write = Path.write_bytes

    def fill_disk(path, content):
        if content.startswith(b"ftrt"):
            write(path, content[:10])
            raise OSError(28, "No space left on device")
        return write(path, content)

    monkeypatch.setattr(Path, "write_bytes", fill_disk)
    with pytest.raises(SkypicketError, match=r"No space left.*XDG_CACHE_HOME"):
        TensorRtBackend(model)
    assert not {".engine", ".partial"} & {path.suffix for path in cache_folder().rglob("*")}


def test_an_unwritable_cache_is_found_before_building(fake, model, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(model))
    with pytest.raises(SkypicketError, match="XDG_CACHE_HOME"):
        TensorRtBackend(model)
    assert fake.builds == []


def test_memory_is_allocated_once_and_freed_on_collection_in_any_thread(fake, model):
    backends = [TensorRtBackend(model)]
    assert_answers(backends[0], model)
    assert held(fake) == (2, 2, 1)
    assert [fake.cuda.calls[name] for name in ("cuMemAlloc_v2", "cuMemAllocHost_v2", "cuStreamCreate")] == [2, 2, 1]
    with ThreadPoolExecutor(1) as pool:
        pool.submit(backends.clear).result()
    gc.collect()
    assert held(fake) == (0, 0, 0)
    assert not fake.objects


def test_a_call_after_the_exit_handlers_touches_no_freed_memory(fake, model):
    backend = TensorRtBackend(model)
    backend._session.close()
    with pytest.raises(SkypicketError, match="closed"):
        backend(FRAMES[0])


def test_threads_may_call_at_once(fake, model):
    backend = TensorRtBackend(model)
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(backend, [*FRAMES] * 4))
    np.testing.assert_array_equal(answers, [*expected(model)] * 4)


def test_threads_that_open_one_model_share_a_build(fake, model):
    with ThreadPoolExecutor(3) as pool:
        backends = list(pool.map(TensorRtBackend, [model] * 3))
    assert len(fake.builds) == 1
    assert_answers(backends[-1], model)


def test_missing_tensorrt_is_explained(model, monkeypatch):
    monkeypatch.setitem(sys.modules, "tensorrt", None)
    with pytest.raises(SkypicketError, match=r"could not be imported.*--system-site-packages"):
        TensorRtBackend(model)


@pytest.mark.parametrize("version", ["8.6.2", "12.0.0", "100.1"])
def test_other_versions_are_refused(install, model, version):
    install(version)
    with pytest.raises(SkypicketError, match=f"TensorRT {version}, but 10 or 11"):
        TensorRtBackend(model)


def test_a_missing_driver_is_explained(fake, model, monkeypatch):
    def refuse(name):
        raise OSError(f"{name}: cannot open shared object file")

    monkeypatch.setattr(ctypes, "CDLL", refuse)
    with pytest.raises(SkypicketError, match=r"libcuda\.so\.1.*driver is installed"):
        TensorRtBackend(model)


@pytest.mark.parametrize(
    ("call", "code", "message"),
    [
        ("cuInit", NO_DEVICE, "CUDA_ERROR_NO_DEVICE.*may use the GPU"),
        ("cuDevicePrimaryCtxRetain", 12345, "error 12345"),
        ("cuMemAllocHost_v2", OUT_OF_MEMORY, "CUDA_ERROR_OUT_OF_MEMORY.*free memory"),
        ("cuMemAlloc_v2", OUT_OF_MEMORY, "CUDA_ERROR_OUT_OF_MEMORY.*free memory"),
    ],
)
def test_cuda_failures_are_explained_and_leak_nothing(fake, model, call, code, message):
    fake.cuda.failures[call] = code
    with pytest.raises(SkypicketError, match=f"{call} with {message}"):
        TensorRtBackend(model)
    assert held(fake) == (0, 0, 0)


@pytest.mark.parametrize(
    "call", ["Builder", "Runtime", "deserialize_cuda_engine", "create_execution_context", "set_tensor_address"]
)
def test_tensorrt_failures_give_its_own_message_and_leak_nothing(fake, model, call):
    fake.failing = {call}
    with pytest.raises(SkypicketError, match=f"{call} went wrong"):
        TensorRtBackend(model)
    assert held(fake) == (0, 0, 0)


def test_a_failed_build_keeps_its_log_and_caches_nothing(fake, model):
    fake.failing = {"build_serialized_network"}
    with pytest.raises(SkypicketError, match="build_serialized_network went wrong") as failure:
        TensorRtBackend(model)
    (log,) = (path for path in cache_folder().rglob("*") if path.is_file())
    assert str(log) in str(failure.value)
    assert "ERROR: Error Code 1" in log.read_text()


def test_parse_errors_name_the_operator(fake, tmp_path):
    with pytest.raises(SkypicketError, match=r"could not parse.*UNSUPPORTED_NODE.*Imaginary"):
        TensorRtBackend(write_model(tmp_path / "model.onnx", activation="Imaginary"))


def test_a_foreign_graph_is_refused(fake, tmp_path):
    with pytest.raises(SkypicketError, match="float32 `boxes`"):
        TensorRtBackend(write_model(tmp_path / "model.onnx", output="output0"))


@pytest.mark.parametrize("frame", [FRAMES[0][:1], FRAMES[0].transpose(1, 0, 2), FRAMES[0] / 255])
def test_a_wrong_frame_is_refused(fake, model, frame):
    with pytest.raises(SkypicketError, match=r"takes uint8 \(16, 24, 3\)"):
        TensorRtBackend(model)(frame)


def test_a_failed_enqueue_is_reported_and_the_next_call_works(fake, model):
    backend = TensorRtBackend(model)
    fake.failing = {"execute_async_v3"}
    with pytest.raises(SkypicketError, match="execute_async_v3 went wrong"):
        backend(FRAMES[1])
    fake.failing = set()
    assert_answers(backend, model)


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
def test_a_gpu_fault_is_reported_once(fake, model):
    backend = TensorRtBackend(model)
    fake.cuda.failures = dict.fromkeys(["cuStreamSynchronize", "cuMemFree_v2"], ILLEGAL_ADDRESS)
    with pytest.raises(SkypicketError, match="CUDA_ERROR_ILLEGAL_ADDRESS"):
        backend(FRAMES[0])
    del backend
    gc.collect()
    assert held(fake) == (2, 0, 0)


def test_the_fake_catches_misuse_of_cuda(monkeypatch):
    fake_tensorrt.install(monkeypatch)
    gpu, streams, buffers = Gpu(), ExitStack(), ExitStack()
    with pytest.raises(MisuseError, match="no context"):
        gpu.create_stream(streams)
    with gpu.current():
        stream, buffer = gpu.create_stream(streams), gpu.allocate((4,), np.float32, buffers)
        with pytest.raises(MisuseError, match="size"):
            gpu.upload(Buffer(buffer.host[:2], buffer.device), stream)
        buffer.host[:] = 1
        gpu.upload(buffer, stream)
        gpu.synchronize(stream)
    with pytest.raises(MisuseError, match="before the stream is synchronised"), gpu.current():
        gpu.download(buffer, stream)
    assert np.isnan(buffer.host).all()
    with gpu.current():
        gpu.synchronize(stream)
        assert (buffer.host == 1).all()
        buffers.close()
        with pytest.raises(MisuseError, match="freed"):
            gpu.upload(buffer, stream)


def test_the_fake_catches_misuse_of_tensorrt(monkeypatch, model):
    fake = fake_tensorrt.install(monkeypatch)
    plan = TensorRtBackend(model).engine_path.read_bytes()
    with Gpu().current():
        builder = fake.module.Builder(fake.logger())
        network, config = builder.create_network(), builder.create_builder_config()
        with pytest.raises(MisuseError, match="nothing was parsed"):
            builder.build_serialized_network(network, config)
        parser = fake.module.OnnxParser(network, fake.logger())
        assert parser.parse(model.read_bytes())
        with pytest.raises(MisuseError, match="weakly typed"):
            builder.build_serialized_network(network, config)
        context = fake.module.Runtime(fake.logger()).deserialize_cuda_engine(plan).create_execution_context()
        with pytest.raises(MisuseError, match="not set"):
            context.execute_async_v3(0)
        with pytest.raises(MisuseError, match="unknown tensor"):
            context.set_tensor_address("images", 0)
        del context
        gc.collect()


@pytest.mark.parametrize(
    ("name", "value"), [("planes_zero", np.int8(3)), ("planes_zero", np.uint8(0)), ("planes_scale", np.float32(0))]
)
def test_the_fake_refuses_quantization_that_tensorrt_refuses(fake, tmp_path, name, value):
    path = write_model(tmp_path / "model.onnx", "int8")
    model = onnx.load(path)
    (tensor,) = (tensor for tensor in model.graph.initializer if tensor.name == name)
    tensor.CopyFrom(numpy_helper.from_array(np.array(value), name))
    onnx.save(model, path)
    with pytest.raises(SkypicketError, match="INVALID_NODE"):
        TensorRtBackend(path)


@pytest.mark.parametrize("precision", PRECISIONS)
def test_real_tensorrt_agrees_with_onnx_runtime(tmp_path, precision):
    pytest.importorskip("tensorrt", exc_type=ImportError)
    model = write_model(tmp_path / "model.onnx", precision)
    built = TensorRtBackend(model)
    written = built.engine_path.stat().st_mtime_ns
    cached = TensorRtBackend(model)
    assert cached.engine_path.stat().st_mtime_ns == written
    assert built.log_path.read_text()
    with ThreadPoolExecutor(2) as pool:
        for backend in built, cached:
            np.testing.assert_allclose(list(pool.map(backend, FRAMES)), expected(model), atol=0.02)
