"""Solves with factors, and the condition numbers that those give."""

from collections.abc import Callable
from typing import Any

import numpy as np

from . import _native
from ._arrays import (
    Array,
    beside,
    host_type,
    layout_of,
    mirrored,
    namespace,
    readable,
    spread,
    writable,
)
from ._dlpack import on_host
from ._errors import NOT_DEFINITE, SINGULAR, failed

_INDEX = np.dtype(np.int32)


def factor_cholesky(a: Array, lower: bool) -> None:
    if failure := _native.potrf("L" if lower else "U", a):
        raise failed(failure, a, NOT_DEFINITE)


def factor_lu(a: Array) -> tuple[Any, tuple[int, int] | None]:
    """The row exchanges, and the first zero pivot."""
    shape = a.shape
    piv = np.empty(shape[:-1] if shape[-2] <= shape[-1] else shape[:-2] + shape[-1:], _INDEX)
    return piv, _native.getrf(a, piv)


def substitute(routine: Callable[..., Any], letters: str, a: Array, x: Array, *piv: Any) -> Array:
    """Solves in place, by potrs, trtrs or getrs. The stack of `a` broadcasts to that of `x`."""
    if x.ndim > 2:
        a = readable(spread(a, x), layout=layout_of(a))
        piv = tuple(np.ascontiguousarray(np.broadcast_to(p, a.shape[:-1])) for p in piv)
    if failure := routine(letters, a, x, *piv):
        raise failed(failure, a, SINGULAR)
    return x


def norm(a: Array, uplo: str = "") -> Any:
    """Each matrix's 1-norm, on the host. With L or U, that of the Hermitian matrix it stands for."""
    if type(a) is np.ndarray:
        norms = np.empty(a.shape[:-2])
        _native.norm(uplo, a, norms)
        return norms
    xp = namespace(a)
    sizes = mirrored(xp.abs(a), uplo == "L", False) if uplo else xp.abs(a)
    return on_host(xp.sum(sizes, axis=-2)).max(axis=-1, initial=0).astype(np.float64)


def estimate_rcond(a: Array, norms: Any, solve: Callable[[Array, bool], Array]) -> Any:
    """Reciprocal condition numbers for a whole stack, or on a GPU, where ?con would be slow.

    `solve(x, adjoint)` applies the inverse in place. With s the signs of A^-1 r, the largest element
    of A^-H s is at most the inverse's 1-norm, and is near it if A is nearly singular. The scale
    keeps the solves in range.
    """
    xp, layout, dtype = namespace(a), layout_of(a), host_type(a)
    start = np.sin(np.arange(1.0, a.shape[-1] + 1) ** 2)[:, None]
    with np.errstate(all="ignore"):
        scale = np.sqrt(norms)[..., None, None].astype(dtype)
        x = beside(a, scale * start.astype(dtype))
        x = solve(writable(x, True, layout=layout), False)
        signs = xp.where(x == 0, xp.ones_like(x), x / xp.abs(x))
        y = solve(writable(signs * beside(a, scale), True, layout=layout), True)
        largest = on_host(xp.max(xp.abs(y), axis=(-2, -1)))
        return np.where(np.isnan(largest), 0, 1 / (largest * np.sqrt(norms)))
