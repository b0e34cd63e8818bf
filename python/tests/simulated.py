"""An array library on the CUDA simulator, which ASHLAR_CUDA_PLUGIN names.

It computes by NumPy, and uploads each result on a stream of its own. The simulator runs that copy
only when something waits for it, and faults if the host touches device memory.
"""

import ctypes
import functools
import operator
import os
import sys
from ctypes import byref, c_size_t, c_void_p

import numpy as np

_cuda = ctypes.CDLL(os.environ["ASHLAR_CUDA_PLUGIN"])
_TO_DEVICE, _TO_HOST, _NON_BLOCKING, _PORTABLE, _LEGACY_DEFAULT, _DL_CUDA = 1, 2, 1, 1, 1, 2


def _call(name, *arguments):
    assert getattr(_cuda, name)(*arguments) == 0, name


def _made(name, *arguments):
    handle = c_void_p()
    _call(name, byref(handle), *arguments)
    return handle


def _bytes_at(pointer, size):
    return np.frombuffer((ctypes.c_char * size).from_address(pointer.value), np.uint8)


@functools.cache
def _stream(device):
    return _made("cudaStreamCreateWithPriority", _NON_BLOCKING, 0)


class Array:
    """`view` is a NumPy array over `memory` on the device, of which only the layout is used."""

    __array_ufunc__ = None

    def __init__(self, view, memory, device):
        self.view, self.memory, self.device = view, memory, device
        self.shape, self.ndim, self.dtype = view.shape, view.ndim, view.dtype

    def __array_namespace__(self, api_version=None):
        return sys.modules[__name__]

    def __dlpack_device__(self):
        return _DL_CUDA, self.device

    def __dlpack__(self, stream=None, dl_device=None, **_):
        if dl_device == (1, 0):
            return self.get().__dlpack__()
        if stream == _LEGACY_DEFAULT:  # which the simulator cannot make wait for an event
            _call("cudaStreamSynchronize", _stream(self.device))
        return self.view.__dlpack__()

    def __array__(self, *_, **__):
        raise TypeError("a device array does not become NumPy's by itself")

    def __getitem__(self, key):
        key = key if isinstance(key, tuple) else (key,)
        return self.viewed(self.view[key if ... in key else (*key, ...)])

    def __bool__(self):
        return bool(self.get())

    def viewed(self, view):
        return Array(view, self.memory, self.device)

    def get(self):
        host, start = np.empty_like(self.memory), self.memory.ctypes.data
        _call("cudaSetDevice", self.device)
        _call("cudaStreamSynchronize", _stream(self.device))
        _call(
            "cudaMemcpy", c_void_p(host.ctypes.data), c_void_p(start), c_size_t(host.size), _TO_HOST
        )
        offset = self.view.ctypes.data - start if self.view.size else 0
        return np.ndarray(self.shape, self.dtype, host, offset, self.view.strides).copy()


def asarray(values, device=None, copy=None):
    if isinstance(values, Array):
        return asarray(values.get(), values.device) if copy else values
    values, device = np.asarray(values), device or 0
    size = max(values.nbytes, 16)
    _call("cudaSetDevice", device)
    pointer, pinned = (
        _made("cudaMalloc", c_size_t(size)),
        _made("cudaHostAlloc", c_size_t(size), _PORTABLE),
    )
    np.ndarray(values.shape, values.dtype, _bytes_at(pinned, size))[...] = values
    _call("cudaMemcpyAsync", pointer, pinned, c_size_t(size), _TO_DEVICE, _stream(device))
    memory = _bytes_at(pointer, size)
    return Array(np.ndarray(values.shape, values.dtype, memory), memory, device)


def zeros(shape, dtype, device):
    return asarray(np.zeros(shape, dtype), device)


def matrix_transpose(a):
    return a.viewed(a.view.mT)


def broadcast_to(a, shape):
    strides = np.broadcast_to(a.view, shape).strides
    return a.viewed(np.lib.stride_tricks.as_strided(a.view, shape, strides))


def _lifted(function):
    def on_device(*arguments, **keywords):
        devices = set()

        def fetch(x):
            assert not isinstance(x, np.ndarray), "a host array is mixed with device arrays"
            if isinstance(x, Array):
                devices.add(x.device)
                return x.get()
            return [fetch(part) for part in x] if isinstance(x, list) else x

        result = function(*map(fetch, arguments), **keywords)
        (device,) = devices
        return asarray(result, device)

    return on_device


for _name in ("eq", "ge", "and", "mul", "truediv", "matmul"):
    setattr(Array, f"__{_name}__", _lifted(getattr(operator, f"__{_name}__")))


class linalg:
    svdvals, pinv = _lifted(np.linalg.svdvals), _lifted(np.linalg.pinv)


def __getattr__(name):
    found = getattr(np, name)
    is_about_types = isinstance(found, type) or name in ("result_type", "isdtype")
    return _lifted(found) if callable(found) and not is_about_types else found
