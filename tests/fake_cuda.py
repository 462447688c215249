"""A strict stand-in for libcuda.so.1.

Names and signatures follow cuda.h. Failures that the real library reports are reported the same way; what it leaves
undefined raises `MisuseError`.
"""

import itertools
import threading
import time
from collections import Counter
from ctypes import POINTER, c_char_p, c_int, c_size_t, c_uint, c_uint64, c_void_p

import numpy as np

POISON = 0xFF  # reads as NaN in float32
PRIMARY_CONTEXT = 0x7C00_0000_0000
OUT_OF_MEMORY, NO_DEVICE, ILLEGAL_ADDRESS = 2, 100, 700
ERROR_NAMES = {
    OUT_OF_MEMORY: b"CUDA_ERROR_OUT_OF_MEMORY",
    NO_DEVICE: b"CUDA_ERROR_NO_DEVICE",
    ILLEGAL_ADDRESS: b"CUDA_ERROR_ILLEGAL_ADDRESS",
}
SYMBOLS = {}


class MisuseError(AssertionError):
    pass


def symbol(name, *argtypes, needs_context=True):
    def register(method):
        SYMBOLS[name] = (method, argtypes, needs_context)
        return method

    return register


class Function:
    def __init__(self, cuda, name):
        self.cuda, self.name, self.argtypes, self.restype = cuda, name, None, c_int

    def __call__(self, *arguments):
        cuda = self.cuda
        method, argtypes, needs_context = SYMBOLS[self.name]
        cuda.require(tuple(self.argtypes or ()) == argtypes and self.restype is c_int, f"{self.name}: wrong argtypes")
        for kind, argument in zip(argtypes, arguments, strict=True):
            kind.from_param(argument)
        cuda.require(cuda.calls["cuInit"] or self.name in ("cuInit", "cuGetErrorName"), "cuInit was not called")
        if needs_context:
            cuda.require_context()
        cuda.calls[self.name] += 1
        if self.name in cuda.failures:
            if cuda.failures[self.name] == ILLEGAL_ADDRESS:  # a fault discards all queued work
                cuda.streams = {stream: [] for stream in cuda.streams}
            return cuda.failures[self.name]
        return method(cuda, *(getattr(argument, "_obj", argument) for argument in arguments)) or 0


class Library:
    """What `ctypes.CDLL` returns. Legacy symbols, such as cuMemAlloc without _v2, are left out."""

    def __init__(self, cuda):
        vars(self).update({name: Function(cuda, name) for name in SYMBOLS})


class ThreadState(threading.local):
    contexts = ()


class Driver:
    """Work on a stream is done only when the stream is synchronised; until then its results read as NaN."""

    def __init__(self, name="Orin (nvgpu)", capability=(8, 7)):
        self.name, self.capability = name, capability
        self.failures = {}  # symbol -> the code that it returns
        self.calls = Counter()
        self.misuses = []  # kept because exceptions in finalizers do not reach the test
        self.device, self.pinned, self.streams = {}, {}, {}
        self.thread = ThreadState()
        self._freed = []
        self._handles = itertools.count(0x7D00_0000_0000, 1 << 32)

    def require(self, condition, message):
        if not condition:
            self.misuses.append(message)
            raise MisuseError(message)

    def require_context(self):
        self.require(self.thread.contexts, "no context is current in this thread")

    def memory(self, pool, address, size):
        self.require(address in pool, "the address is freed or was never allocated")
        self.require(pool[address].nbytes == size, "the size is not that of the allocation")
        return pool[address]

    def queue(self, stream):
        self.require(stream in self.streams, "the stream is destroyed or was never created")
        return self.streams[stream]

    def enqueue(self, stream, work):
        queue = self.queue(stream)
        self.require(all(thread == threading.get_ident() for thread, _ in queue), "two threads share a stream")
        queue.append((threading.get_ident(), work))
        time.sleep(0.001)  # let other threads in, as a real call does

    def free(self, pool, address):
        self.require(address in pool, "freed twice, or never allocated")
        self.require(not any(self.streams.values()), "freed while work is queued")
        pool[address].fill(POISON)
        self._freed.append(pool.pop(address))

    @symbol("cuGetErrorName", c_int, POINTER(c_char_p), needs_context=False)
    def error_name(self, code, result):
        result.value = ERROR_NAMES.get(code)
        return int(code not in ERROR_NAMES)

    @symbol("cuInit", c_uint, needs_context=False)
    def initialise(self, flags):
        self.require(flags == 0, "cuInit takes no flags")

    @symbol("cuDeviceGet", POINTER(c_int), c_int, needs_context=False)
    def get_device(self, result, ordinal):
        self.require(ordinal == 0, "there is one GPU")
        result.value = 0

    @symbol("cuDeviceGetName", c_char_p, c_int, c_int, needs_context=False)
    def get_name(self, result, length, device):
        self.require(length <= len(result) and device == 0, "wrong buffer length or device")
        result.value = self.name.encode()[: length - 1]

    @symbol("cuDeviceGetAttribute", POINTER(c_int), c_int, c_int, needs_context=False)
    def get_attribute(self, result, attribute, device):
        self.require(attribute in (75, 76) and device == 0, "wrong attribute or device")
        result.value = self.capability[attribute - 75]

    @symbol("cuDevicePrimaryCtxRetain", POINTER(c_void_p), c_int, needs_context=False)
    def retain_context(self, result, device):
        self.require(device == 0, "wrong device")
        result.value = PRIMARY_CONTEXT

    @symbol("cuCtxPushCurrent_v2", c_void_p, needs_context=False)
    def push_context(self, context):
        self.require(context == PRIMARY_CONTEXT, "not the primary context")
        self.thread.contexts += (context,)

    @symbol("cuCtxPopCurrent_v2", POINTER(c_void_p))
    def pop_context(self, result):
        result.value, self.thread.contexts = self.thread.contexts[-1], self.thread.contexts[:-1]
        waiting = {thread for queue in list(self.streams.values()) for thread, _ in list(queue)}
        if not self.thread.contexts:
            self.require(threading.get_ident() not in waiting, "results are used before the stream is synchronised")

    @symbol("cuMemAlloc_v2", POINTER(c_uint64), c_size_t)
    def allocate_device(self, result, size):
        result.value = next(self._handles)
        self.device[result.value] = np.full(size, POISON, np.uint8)

    @symbol("cuMemAllocHost_v2", POINTER(c_void_p), c_size_t)
    def allocate_pinned(self, result, size):
        memory = np.full(size, POISON, np.uint8)
        result.value = memory.ctypes.data
        self.pinned[result.value] = memory

    @symbol("cuMemFree_v2", c_uint64)
    def free_device(self, address):
        self.free(self.device, address)

    @symbol("cuMemFreeHost", c_void_p)
    def free_pinned(self, address):
        self.free(self.pinned, address)

    @symbol("cuMemcpyHtoDAsync_v2", c_uint64, c_void_p, c_size_t, c_void_p)
    def upload(self, device, host, size, stream):
        target, source = self.memory(self.device, device, size), self.memory(self.pinned, host, size)
        as_queued = source.copy()

        def copy():
            self.require(np.array_equal(source, as_queued), "host memory changed while it was being copied")
            target[:] = source

        self.enqueue(stream, copy)

    @symbol("cuMemcpyDtoHAsync_v2", c_void_p, c_uint64, c_size_t, c_void_p)
    def download(self, host, device, size, stream):
        target, source = self.memory(self.pinned, host, size), self.memory(self.device, device, size)
        target.fill(POISON)
        self.enqueue(stream, lambda: np.copyto(target, source))

    @symbol("cuStreamCreate", POINTER(c_void_p), c_uint)
    def create_stream(self, result, flags):
        self.require(flags in (0, 1), "unknown stream flags")
        result.value = next(self._handles)
        self.streams[result.value] = []

    @symbol("cuStreamSynchronize", c_void_p)
    def synchronize(self, stream):
        queue = self.queue(stream)
        while queue:
            queue.pop(0)[1]()

    @symbol("cuStreamDestroy_v2", c_void_p)
    def destroy_stream(self, stream):
        self.require(not self.queue(stream), "destroyed while work is queued")
        del self.streams[stream]
