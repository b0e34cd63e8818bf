"""Brings arrays to the type and layout that the routines need.

An array here is NumPy's, or is on a GPU and is handled by its own library through the array API
standard. That library may be JAX, so nothing assigns to part of one. JAX also does not wait for an
array's readers, so a routine writes only what `writable` or `zeros` gave and nothing has since
been queued to read.
"""

from typing import Any, TypeAlias

import array_api_compat as compat
import numpy as np
from numpy import ndarray

from . import _native
from ._native import BY_COLUMNS, BY_ROWS, WRITABLE

Array: TypeAlias = Any
"""What `numpy.asarray` takes, or an array that has `__dlpack__`."""

# Of each type that the routines take.
EPSILON = {np.dtype(letter): float(np.finfo(letter).eps) for letter in "fdFD"}


def namespace(a: Array) -> Any:
    return np if type(a) is ndarray else compat.array_namespace(a)


def host_type(a: Array) -> Any:
    """NumPy's name for the type of a floating array."""
    if type(a) is ndarray:
        return a.dtype
    return next(each for each in EPSILON if a.dtype == getattr(namespace(a), each.name))


def _floating_on_host(values: tuple[Array, ...]) -> tuple[Array, ...]:
    if any(type(x) is not ndarray and np.ma.isMaskedArray(x) for x in values):
        raise ValueError("masked arrays are not supported")
    arrays = [np.asarray(x) for x in values]
    for x, array in zip(values, arrays, strict=True):
        if array.dtype.kind not in "biufc":
            raise ValueError(
                f"expected a dense array of numbers, not a {type(x).__name__} of {array.dtype}"
            )
    common = np.result_type(*arrays)
    letter = {"e": "f", "f": "f", "F": "F", "D": "D", "G": "D"}.get(common.char, "d")
    return tuple(array.astype(letter, copy=False) for array in arrays)


def _floating_on_device(values: tuple[Array, ...], like: Array) -> tuple[Array, ...]:
    """Integers become the library's default floating type, since JAX may lack float64."""
    xp, device = namespace(like), compat.device(like)
    arrays = [x if type(x) is type(like) else xp.asarray(x, device=device) for x in values]
    common = xp.result_type(*(array.dtype for array in arrays))
    if xp.isdtype(common, ("bool", "integral")):
        common = xp.asarray(0.0).dtype
    if xp.finfo(common).bits < 32:
        common = xp.complex64 if xp.isdtype(common, "complex floating") else xp.float32
    return tuple(x if x.dtype == common else xp.astype(x, common) for x in arrays)


def floating(*values: Array) -> tuple[Array, ...]:
    """One or two values as arrays of one of the four types, in one place."""
    a, b = values[0], values[-1]
    if type(a) is ndarray is type(b) and a.dtype in EPSILON and (a is b or a.dtype == b.dtype):
        return values
    for x in values:
        if not isinstance(x, ndarray) and hasattr(x, "__dlpack__"):
            return _floating_on_device(values, x)
    return _floating_on_host(values)


def matrices(a: Array, name: str = "a", *, square: bool = True) -> Array:
    """Checks the shape. As in SciPy, a lone number is a square matrix."""
    shape = a.shape
    if len(shape) >= 2 and (not square or shape[-1] == shape[-2]):
        return a
    if square and shape in ((), (1,)):
        return namespace(a).reshape(a, (1, 1))
    kind = "square matrix" if square else "matrix"
    raise ValueError(f"expected a {kind} or a stack of them, but {name} has shape {tuple(shape)}")


def transposed(a: Array) -> Array:
    return a.mT if type(a) is ndarray else namespace(a).matrix_transpose(a)


def _is_frozen(a: Array) -> bool:
    return type(a) is not ndarray and not compat.is_writeable_array(a)


def layout_of(a: Array) -> int:
    """The layout that `a` has, or that its copies get. A JAX array can be copied only by rows."""
    is_by_columns = _native.traits(a) & ~WRITABLE == BY_COLUMNS and not _is_frozen(a)
    return BY_COLUMNS if is_by_columns else BY_ROWS


def _copied(a: Array, layout: int) -> Array:
    if layout == BY_COLUMNS:
        return transposed(_copied(transposed(a), BY_ROWS))
    if type(a) is ndarray:
        return a.copy()
    xp = namespace(a)
    return xp.reshape(xp.asarray(xp.reshape(a, (-1,)), copy=True), a.shape)


def _require_finite(a: Array, name: str) -> None:
    if _native.scan(a) if type(a) is ndarray else not namespace(a).all(namespace(a).isfinite(a)):
        raise ValueError(f"array must not contain infs or NaNs, but {name} does")


def readable(a: Array, check: bool = False, name: str = "a", layout: int = 0) -> Array:
    """`a`, or a copy if the routines cannot read it in the layout. `check` is `check_finite`."""
    layout = layout or layout_of(a)
    if not _native.traits(a) & layout:
        a = _copied(a, layout)
    if check:
        _require_finite(a, name)
    return a


def writable(
    a: Array, overwrite: bool, check: bool = False, name: str = "a", layout: int = 0
) -> Array:
    """A copy of `a`, or with `overwrite` itself, if the routines can write it in the layout."""
    if type(a) is ndarray and a.ndim == 2 and not overwrite and not layout:
        a = a.copy("K")
    else:
        layout = layout or layout_of(a)
        if not overwrite or ~_native.traits(a) & (layout | WRITABLE) or _is_frozen(a):
            a = _copied(a, layout)
    if check:
        _require_finite(a, name)
    return a


def are_apart(a: Array, b: Array) -> bool:
    (a_begin, a_end), (b_begin, b_end) = _native.extent(a), _native.extent(b)
    return a_end <= b_begin or b_end <= a_begin


def spread(a: Array, other: Array) -> Array:
    """`a`, repeated over the stack that it and the other broadcast to."""
    if other.ndim == 2 or a.shape[:-2] == other.shape[:-2]:
        return a
    stack = np.broadcast_shapes(a.shape[:-2], other.shape[:-2])
    return namespace(a).broadcast_to(a, (*stack, *a.shape[-2:]))


def columns(b: Array, rows: int, name: str = "b") -> Array:
    """`b` as matrices with that many rows. As in SciPy, only a 1-D array is a vector."""
    x = b if b.ndim >= 2 else b[:, None] if b.ndim else b[None, None]
    if x.shape[-2] != rows:
        raise ValueError(f"incompatible shapes: {name} is {tuple(b.shape)}, but needs {rows} rows")
    return x


def right_sides(a: Array, b: Array, overwrite: bool, check: bool) -> Array:
    """Matrices with B's values, one for each system, which a solve with `a` may replace."""
    x = spread(columns(b, a.shape[-2]), a)
    return writable(x, overwrite and are_apart(a, x), check, "b", layout_of(a))


def shaped_as(x: Array, b: Array) -> Array:
    return x if b.ndim >= 2 else x[..., 0]


def zeros(like: Array, shape: tuple[int, ...]) -> Array:
    if type(like) is ndarray:
        return np.zeros(shape, like.dtype)
    return namespace(like).zeros(shape, dtype=like.dtype, device=compat.device(like))


def beside(like: Array, values: Any) -> Array:
    """A NumPy array, in the place of `like`."""
    if type(like) is ndarray:
        return values
    return namespace(like).asarray(values, device=compat.device(like))


def padded(a: Array, rows: int) -> Array:
    """`a`, with rows of zeros below it up to that many."""
    *stack, m, n = a.shape
    return namespace(a).concat([a, zeros(a, (*stack, rows - m, n))], axis=-2)


def trimmed(a: Array, lower: bool) -> Array:
    """A triangle of a writable array, which it may replace."""
    if type(a) is not ndarray:
        return namespace(a).tril(a) if lower else namespace(a).triu(a)
    _native.trim("L" if lower else "U", a)
    return a


def first_rows(a: Array, counts: Any) -> Array:
    """A writable array, which it may replace, with zeros after so many rows of each matrix."""
    is_cut = np.arange(a.shape[-2]) >= counts[..., None]
    if type(a) is not ndarray:
        return namespace(a).where(beside(a, is_cut[..., None]), zeros(a, ()), a)
    a[is_cut] = 0
    return a


def mirrored(a: Array, lower: bool, conjugate: bool) -> Array:
    """The symmetric or Hermitian matrix of a triangle of a writable array, which it may replace."""
    if type(a) is ndarray:
        _native.mirror(("L" if lower else "U") + ("C" if conjugate else "T"), a)
        return a
    xp, index = namespace(a), beside(a, np.arange(a.shape[-1]))
    is_lower = index[:, None] >= index
    is_own = is_lower if lower else transposed(is_lower)
    if not conjugate or host_type(a).kind != "c":
        return xp.where(is_own, a, transposed(a))
    whole = xp.where(is_own, a, xp.conj(transposed(a)))
    return xp.where(is_lower & transposed(is_lower), xp.astype(xp.real(a), a.dtype), whole)
