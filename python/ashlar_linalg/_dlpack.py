"""Arrays of other libraries. Those in host memory become NumPy's for the length of a call."""

import contextlib
import functools
from collections.abc import Callable, Iterable
from typing import Any, ParamSpec, TypeVar

import array_api_compat as compat
import numpy as np

P = ParamSpec("P")
R = TypeVar("R")

# DLPack's device types. Pinned memory is the host's, and managed memory counts as a GPU's.
_HOST_TYPES = (1, 3)
_CUDA_TYPES = (2, 13)
_NEVER_FOREIGN = frozenset((np.ndarray, bool, str))


def _foreign(values: Iterable[Any]) -> list[Any]:
    found = []
    for value in values:
        if type(value) in _NEVER_FOREIGN:
            continue
        if type(value) is tuple:
            found += _foreign(value)
        elif not isinstance(value, np.ndarray) and hasattr(value, "__dlpack__"):
            found.append(value)
    return found


def _place(array: Any) -> int | None:
    """The number of the array's GPU, or None for the host."""
    if not hasattr(array, "__dlpack_device__"):
        raise ValueError(f"a {type(array).__name__} has no memory to use, as under jax.jit")
    kind, number = array.__dlpack_device__()
    if kind not in _HOST_TYPES + _CUDA_TYPES:
        raise ValueError(f"an array is on {compat.device(array)}, which is neither CPU nor CUDA")
    return int(number) if kind in _CUDA_TYPES else None


def _current(array: Any) -> Any:
    """A context in which the array's GPU is the current one, for libraries that have one."""
    if _place(array) is not None and compat.is_torch_array(array):
        import torch

        return torch.cuda.device(array.device)
    return array.device if compat.is_cupy_array(array) else contextlib.nullcontext()


def _take(value: Any) -> Any:
    if type(value) is tuple:
        return tuple(map(_take, value))
    if not _foreign([value]):
        return value
    if compat.is_torch_array(value):
        if value.requires_grad:
            raise ValueError("ashlar_linalg has no gradients: pass tensor.detach()")
        value = value.resolve_conj().resolve_neg()  # DLPack cannot carry these marks
    if _place(value) is not None:
        return value
    if str(getattr(value, "dtype", "")).endswith("bfloat16"):  # which NumPy lacks
        xp = compat.array_namespace(value)
        value = xp.astype(value, xp.float32)
    view = np.from_dlpack(value)
    if compat.is_jax_array(value):
        view.flags.writeable = False
    return view


def _give(value: Any, like: Any) -> Any:
    if isinstance(value, tuple):
        parts = [_give(part, like) for part in value]
        return value._make(parts) if hasattr(value, "_make") else tuple(parts)
    if not isinstance(value, np.ndarray | np.generic) or not compat.is_array_api_obj(like):
        return value
    xp = compat.array_namespace(like)
    if _place(like) is not None or compat.is_jax_array(like):
        return xp.asarray(np.asarray(value), device=compat.device(like))
    return xp.from_dlpack(np.asarray(value))


def any_array(function: Callable[P, R]) -> Callable[P, R]:
    """Let a function take any DLPack array, and give results of the kind of the first."""

    @functools.wraps(function)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> R:
        arrays = _foreign((*args, *kwargs.values()) if kwargs else args)
        if not arrays:
            return function(*args, **kwargs)
        if len({_place(array) for array in arrays}) > 1:
            places = ", ".join(str(compat.device(array)) for array in arrays)
            raise ValueError(f"the arrays must be on one device, but are on {places}")
        with _current(arrays[0]):
            result = function(*_take(args), **{key: _take(x) for key, x in kwargs.items()})
            given: R = _give(result, arrays[0])
        return given

    return wrapper


def on_host(array: Any) -> Any:
    """A NumPy array with the values of one that may be on a GPU."""
    if not _foreign([array]):
        return np.asarray(array)
    if compat.is_torch_array(array) or compat.is_cupy_array(array):
        return np.asarray(compat.to_device(array, "cpu"))
    return np.from_dlpack(array, device="cpu")
