"""A strict stand-in for the `tensorrt` module, which runs the ONNX with ONNX Runtime on the fake CUDA driver.

Names, signatures and the ways of reporting failure follow TensorRT's 10.3 and 11.4 bindings.
"""

import ctypes
import enum
import json
import math
import sys
import weakref
from types import ModuleType

import numpy as np
import onnx
import onnxruntime
from fake_cuda import Driver, Library

Severity = enum.Enum("Severity", ["INTERNAL_ERROR", "ERROR", "WARNING", "INFO", "VERBOSE"], start=0, type=int)
DataType = enum.Enum("DataType", {"FLOAT": 0, "HALF": 1, "UINT8": 5})
DATA_TYPES = {"tensor(float)": DataType.FLOAT, "tensor(float16)": DataType.HALF, "tensor(uint8)": DataType.UINT8}


class TensorRt:
    """The fake's controls and records. Code under test sees only `module`."""

    def __init__(self, cuda, version):
        self.cuda, self.version, self.major = cuda, version, int(version.split(".")[0])
        self.failing = set()  # names of the calls that are to fail
        self.builds = []  # for each, how many earlier builds its timing cache had seen
        self.objects = weakref.WeakSet()
        self.logger = None
        # The flag's value differs between versions, and EXPLICIT_BATCH is gone from 11.
        flags = {"STRONGLY_TYPED": 0} if self.major >= 11 else {"EXPLICIT_BATCH": 0, "STRONGLY_TYPED": 1}
        self.module = ModuleType("tensorrt")
        vars(self.module).update(
            __version__=version,
            ILogger=ILogger,
            NetworkDefinitionCreationFlag=enum.IntEnum("NetworkDefinitionCreationFlag", flags),
            Builder=lambda logger: self.start(Builder, logger),
            Runtime=lambda logger: self.start(Runtime, logger),
            OnnxParser=lambda network, logger: OnnxParser(self, network),
            uint8=DataType.UINT8,
            float32=DataType.FLOAT,
        )

    @property
    def target(self):
        return [self.version, self.cuda.name, *self.cuda.capability]

    def start(self, kind, logger):
        self.cuda.require(getattr(logger, "_initialised", False), "ILogger.__init__ was not called")
        self.logger = self.logger or weakref.ref(logger)  # later loggers are ignored
        if self.fails(kind.__name__):
            raise TypeError("pybind11::init(): factory function returned nullptr")
        return kind(self)

    def log(self, severity, message):
        self.cuda.require(self.logger() is not None, "the logger was destroyed")
        self.logger().log(severity, message)

    def fails(self, call):
        self.cuda.require_context()
        if call in self.failing:
            self.log(Severity.ERROR, f"Error Code 1: {call} went wrong")
        return call in self.failing


class ILogger:
    Severity = Severity

    def __init__(self):
        self._initialised = True


class Object:
    __slots__ = ("__weakref__", "_fake")  # as in the bindings, setting an unknown attribute is an error

    def __init__(self, fake):
        self._fake = fake
        fake.objects.add(self)


class HostMemory(bytearray):
    """Offers the buffer protocol, but is not `bytes`."""


class Network(Object):
    __slots__ = ("_model", "_parser", "_strongly_typed")

    def __init__(self, fake, flags):
        super().__init__(fake)
        known = sum(1 << flag for flag in fake.module.NetworkDefinitionCreationFlag)
        fake.cuda.require(not flags & ~known, "unknown network flags")
        self._strongly_typed, self._model = fake.major >= 11 or bool(flags & 2), None


class OnnxParser(Object):
    __slots__ = ("_errors", "_network")

    def __init__(self, fake, network):
        super().__init__(fake)
        self._network, self._errors = network, []

    @property
    def num_errors(self):
        return len(self._errors)

    def get_error(self, index):
        return self._errors[index]

    def parse(self, model, path=None):
        graph = onnx.load_from_string(bytes(memoryview(model))).graph
        bytes_in = {value.name for value in graph.input if value.type.tensor_type.elem_type == onnx.TensorProto.UINT8}
        constants = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in graph.initializer}
        for index, node in enumerate(graph.node):
            if node.op_type == "Constant" and node.attribute[0].name == "value":
                constants[node.output[0]] = onnx.numpy_helper.to_array(node.attribute[0].t)
            grid = node.input if node.op_type in ("QuantizeLinear", "DequantizeLinear") else []
            scales, zeros = ([constants[name] for name in part if name in constants] for part in (grid[1:2], grid[2:]))
            if not onnx.defs.has(node.op_type):
                self._errors.append(f"In node {index}: UNSUPPORTED_NODE: no importer or plugin for {node.op_type}")
            elif node.op_type != "Cast" and bytes_in & set(node.input):
                self._errors.append(f"In node {index}: UNSUPPORTED_NODE: UINT8 inputs must feed a Cast")
            elif any(zero.any() or zero.dtype != np.int8 for zero in zeros):
                self._errors.append(f"In node {index}: INVALID_NODE: zero points must be INT8 zeros")
            elif not all((scale > 0).all() for scale in scales):
                self._errors.append(f"In node {index}: INVALID_NODE: scales must be positive")
        for error in self._errors:
            self._fake.log(Severity.ERROR, error)
        if not self._errors:
            self._network._model, self._network._parser = bytes(model), weakref.ref(self)
        return not self._errors


class TimingCache(Object):
    __slots__ = ("_builds", "_target")

    def __init__(self, fake, saved):
        super().__init__(fake)
        self._target, self._builds = json.loads(saved) if saved else (fake.target, 0)

    def serialize(self):
        return HostMemory(json.dumps([self._target, self._builds]).encode())


class BuilderConfig(Object):
    """Has no `set_flag` or `int8_calibrator`: 11 has no precision flags, and 10 refuses them with strong types."""

    __slots__ = ("_timings",)

    def __init__(self, fake):
        super().__init__(fake)
        self._timings = None

    def create_timing_cache(self, serialized_timing_cache):
        saved = bytes(memoryview(serialized_timing_cache))
        return None if saved and self._fake.fails("create_timing_cache") else TimingCache(self._fake, saved)

    def set_timing_cache(self, cache, ignore_mismatch):
        if (cache._builds and self._fake.fails("set_timing_cache")) or cache._target != self._fake.target:
            return False
        self._timings = cache
        return True


class Builder(Object):
    __slots__ = ()

    def create_network(self, flags=0):
        return Network(self._fake, flags)

    def create_builder_config(self):
        return BuilderConfig(self._fake)

    def build_serialized_network(self, network, config):
        fake = self._fake
        fake.cuda.require(network._model, "nothing was parsed into the network")
        fake.cuda.require(network._parser() is not None, "the parser, which owns the weights, was destroyed")
        fake.cuda.require(network._strongly_typed, "a weakly typed network ignores the graph's precision")
        fake.log(Severity.VERBOSE, "Timing a tactic")
        if fake.fails("build_serialized_network"):
            return None
        timings = config._timings or TimingCache(fake, b"")
        fake.builds.append(timings._builds)
        timings._builds += 1
        fake.log(Severity.INFO, f"Engine generation {len(fake.builds)} completed")
        return HostMemory(b"ftrt" + json.dumps(fake.target).encode() + b"\n" + network._model)


class Runtime(Object):
    __slots__ = ()

    def deserialize_cuda_engine(self, serialized_engine):
        header, _, model = bytes(memoryview(serialized_engine)).partition(b"\n")
        if header != b"ftrt" + json.dumps(self._fake.target).encode():
            self._fake.log(Severity.ERROR, "Error Code 1: Serialization (Version tag does not match)")
            return None
        return None if self._fake.fails("deserialize_cuda_engine") else Engine(self, model)


class Engine(Object):
    __slots__ = ("_runtime", "_session", "_tensors")

    def __init__(self, runtime, model):
        super().__init__(runtime._fake)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._runtime = runtime
        self._session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        self._tensors = {tensor.name: tensor for tensor in self._session.get_inputs() + self._session.get_outputs()}

    @property
    def num_io_tensors(self):
        return len(self._tensors)

    def get_tensor_name(self, index):
        return list(self._tensors)[index]

    def get_tensor_shape(self, name):
        return list(self._tensor(name).shape)

    def get_tensor_dtype(self, name):
        return DATA_TYPES[self._tensor(name).type]

    def create_execution_context(self):
        return None if self._fake.fails("create_execution_context") else ExecutionContext(self)

    def _tensor(self, name):
        self._fake.cuda.require(name in self._tensors, f"unknown tensor {name}")
        return self._tensors[name]


class ExecutionContext(Object):
    __slots__ = ("_addresses", "_engine")

    def __init__(self, engine):
        super().__init__(engine._fake)
        self._engine, self._addresses = engine, {}

    def __del__(self):
        self._fake.cuda.require_context()

    def set_tensor_address(self, name, memory):
        self._addresses[name] = memory
        self._view(name)
        return not self._fake.fails("set_tensor_address")

    def execute_async_v3(self, stream_handle):
        session = self._engine._session
        inputs = {tensor.name: self._view(tensor.name) for tensor in session.get_inputs()}
        outputs = [self._view(tensor.name) for tensor in session.get_outputs()]
        if self._fake.fails("execute_async_v3"):
            return False

        def infer():
            for target, result in zip(outputs, session.run(None, inputs), strict=True):
                target[...] = result

        self._fake.cuda.enqueue(stream_handle, infer)
        return True

    def _view(self, name):
        cuda, tensor = self._fake.cuda, self._engine._tensor(name)
        cuda.require(name in self._addresses, f"the address of {name} is not set")
        dtype = np.dtype({"tensor(float)": "f4", "tensor(float16)": "f2", "tensor(uint8)": "u1"}[tensor.type])
        memory = cuda.memory(cuda.device, self._addresses[name], math.prod(tensor.shape) * dtype.itemsize)
        return memory.view(dtype).reshape(tensor.shape)


def install(monkeypatch, version="10.3.0", **gpu):
    """Make `import tensorrt` and loading libcuda.so.1 give the fakes."""
    fake = TensorRt(Driver(**gpu), version)
    load = ctypes.CDLL

    def load_library(name, *arguments, **options):
        return Library(fake.cuda) if name == "libcuda.so.1" else load(name, *arguments, **options)

    monkeypatch.setattr(ctypes, "CDLL", load_library)
    monkeypatch.setitem(sys.modules, "tensorrt", fake.module)
    return fake
