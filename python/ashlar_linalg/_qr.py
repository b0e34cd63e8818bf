"""QR and least squares."""

import math
from typing import Any

import numpy as np

from . import _native
from ._arrays import (
    EPSILON,
    Array,
    are_apart,
    beside,
    columns,
    first_rows,
    floating,
    host_type,
    layout_of,
    matrices,
    namespace,
    padded,
    readable,
    shaped_as,
    spread,
    transposed,
    trimmed,
    writable,
    zeros,
)
from ._dlpack import any_array, on_host
from ._factors import estimate_rcond, norm, substitute


@any_array
def qr(
    a: Array,
    overwrite_a: bool = False,
    lwork: int | None = None,
    mode: str = "full",
    pivoting: bool = False,
    check_finite: bool = True,
) -> tuple[Any, ...]:
    """`(q, r)` of A = Q R, or with `pivoting` the `(q, r, p)` of `a[:, p]` = Q R.

    For an m x n matrix and k = min(m, n), `mode` "full" gives an m x m Q, and "economic" its first k
    columns. "r" leaves Q out, and "raw" gives LAPACK's `(reflectors, tau)` in its place. `lwork` is
    ignored.

    >>> qr([[3], [4]], mode="economic")[1]
    array([[-5.]])
    """
    if mode not in ("full", "qr", "r", "economic", "raw"):
        raise ValueError(f"mode is {mode!r}, but must be 'full', 'r', 'economic' or 'raw'")
    a = writable(matrices(*floating(a), square=False), overwrite_a, check_finite)
    *stack, m, n = a.shape
    k = min(m, n)
    tau = zeros(a, (*stack, k))
    piv = (np.empty((*stack, n), np.int32),) if pivoting else ()
    if piv:
        _native.geqp3(a, tau, piv[0])
    else:
        _native.geqrf(a, tau)
    if mode == "r":
        return trimmed(a, False), *piv
    is_full = mode in ("full", "qr")
    r = trimmed(writable(a if is_full else a[..., :k, :], False), False)
    if mode == "raw":
        return (a, tau), r, *piv
    if is_full and m > n:
        a = transposed(padded(transposed(a), m))
    q = writable(a, True) if m >= n else writable(a[..., :m], False)
    _native.orgqr(q, tau)
    return q, r, *piv


def _default_cond(a: Array) -> float:
    """Rounding grows with the order, up to that of the kernels' blocks."""
    dtype = host_type(a)
    order: int = max(*a.shape[-2:], 16)
    return EPSILON[dtype] * min(order, 256 if dtype.char in "fF" else 4096)


def _working_copies(
    a: Array, b: Array, overwrite: tuple[bool, bool], check: bool
) -> tuple[Array, Array]:
    """A, and B with room for X."""
    m, n = a.shape[-2:]
    is_apart = any(overwrite) and are_apart(a, b)
    a = writable(a, overwrite[0] and is_apart, check)
    if m < n:
        return a, writable(padded(b, n), True, check, "b", layout_of(a))
    return a, writable(b, overwrite[1] and is_apart, check, "b", layout_of(a))


def _solve_full_rank(a: Array, b: Array, cond: float, check: bool) -> tuple[Array, Array] | None:
    """R and X of a stack by the batched routine, or None if a rank may not be full."""
    a, x = _working_copies(a, b, (False, False), check)
    if 0 in a.shape or 0 in x.shape or _native.gels(a, x):
        return None
    m, n = a.shape[-2:]
    k = min(m, n)
    r = (a if m >= n else transposed(a))[..., :k, :]
    r = readable(trimmed(writable(r, False), False))
    unmoved = np.arange(k, dtype=np.int32)  # with these, R is its own LU factors
    rcond = estimate_rcond(
        r, norm(r), lambda y, adjoint: substitute(_native.getrs, "NC"[adjoint], r, y, unmoved)
    )
    return (r, x) if (rcond > 16 * k * cond).all() else None


def _solve_by_qr(
    a: Array, b: Array, cond: float, overwrite: tuple[bool, bool], check: bool
) -> tuple[Array, Array, Any]:
    """An array that starts with R, one that starts with X, and the ranks."""
    *stack, m, n = a.shape
    if stack and (solved := _solve_full_rank(a, b, cond, check)):
        return *solved, np.full(stack, min(m, n))
    r, x = _working_copies(a, b, overwrite, check)
    rank = np.zeros(stack)
    _native.gelsy(r, x, np.empty((*stack, n), np.int32), rank, cond)
    return r, x, rank


def _singular_values(r: Array, rank: Any) -> Array:
    """Those past the rank are rounding errors, which gelsy does not keep."""
    k = min(r.shape[-2:])
    r = trimmed(r[..., :k, :k], False)
    if rank.ndim or rank.item() < k:
        r = first_rows(transposed(r), rank)
    return namespace(r).linalg.svdvals(r)


def _residues(x: Array, b: Array, n: int, rank: Any, is_wanted: bool) -> Array:
    """SciPy gives none for a low rank. In a stack, such a matrix has NaN."""
    xp, below = namespace(x), x[..., n:, :]
    if not is_wanted or (rank.ndim == 0 and rank.item() < n):
        return zeros(xp.real(x), (*rank.shape, 0))
    sums = xp.real(xp.vecdot(below, below, axis=-2))
    if rank.ndim:
        sums = xp.where(beside(x, rank[..., None] < n), xp.full_like(sums, math.nan), sums)
    return shaped_as(sums, b)[()]


@any_array
def lstsq(
    a: Array,
    b: Array,
    cond: float | None = None,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
    lapack_driver: str | None = None,
) -> tuple[Array, Array, Array, Array | None]:
    """`(x, residues, rank, s)`, where X has the least norm among those that minimize |A X - B|.

    A may have any shape and rank. Singular values under `cond` times the largest count as zero; the
    default is just above rounding error. `residues` is each column's squared residual if A is tall
    and of full rank, and otherwise empty. `s` has A's singular values. Those can cost more than X,
    and `lapack_driver="gelsy"` gives neither them nor the residues.

    >>> x, residues, rank, s = lstsq([[1, 1], [1, 1]], [2, 2])
    >>> x, rank
    (array([1., 1.]), 1)
    """
    if lapack_driver not in (None, "gelsd", "gelss", "gelsy"):
        raise ValueError(f'LAPACK driver "{lapack_driver}" is not found')
    a, b = floating(a, b)
    a, xp, wants_s = matrices(a, square=False), namespace(a), lapack_driver != "gelsy"
    m, n = a.shape[-2:]
    sides = columns(b, m)
    a, sides = spread(a, sides), spread(sides, a)
    limit = _default_cond(a)
    cond = limit if cond is None or cond < 0 else cond
    may_cut = wants_s and cond > limit
    overwrite = (overwrite_a and not may_cut, overwrite_b and not may_cut)
    r, x, rank = _solve_by_qr(a, sides, limit if may_cut else cond, overwrite, check_finite)
    s = _singular_values(r, rank) if wants_s else None
    solution = x[..., :n, :]
    if may_cut:
        values = on_host(s)
        kept = np.asarray((values > cond * values[..., :1]).sum(axis=-1))
        if (kept < rank).any():
            solution, rank = xp.linalg.pinv(a, rtol=cond) @ sides, kept
    residues = _residues(x, b, n, rank, wants_s and (m > n or n == 0))
    return shaped_as(solution, b), residues, rank.astype(np.int64) if rank.ndim else int(rank), s
