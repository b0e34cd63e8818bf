"""Square systems and inverses."""

from typing import Any

import numpy as np

from . import _arrays, _native
from ._arrays import (
    EPSILON,
    Array,
    beside,
    floating,
    host_type,
    layout_of,
    matrices,
    mirrored,
    namespace,
    readable,
    right_sides,
    shaped_as,
    spread,
    trimmed,
    writable,
)
from ._dlpack import any_array
from ._errors import SINGULAR, failed, warn
from ._factors import estimate_rcond, factor_cholesky, factor_lu, norm, substitute
from ._lu import trans_letter


def _structured(a: Array, assume_a: str | None, lower: bool) -> tuple[Array, str, bool]:
    """The matrix that `assume_a` makes of a writable array, the method for it, and its triangle."""
    match assume_a:
        case None if a.ndim == 2 and type(a) is np.ndarray:
            found = (_native.classify(a) or (0, 0))[1]
            if found & (_native.IS_LOWER | _native.IS_UPPER):
                return a, "triangle", not found & _native.IS_UPPER
            return a, "hermitian" if found else "lu", lower
        case None | "gen" | "general" | "banded":
            return a, "lu", lower
        case "pos" | "positive definite":
            return a, "cholesky", lower
        case "sym" | "symmetric" | "her" | "hermitian":
            whole, method = mirrored(a, lower, assume_a.startswith("her")), "lu"
        case "tridiagonal":
            whole, method = namespace(a).triu(namespace(a).tril(a, k=1), k=-1), "lu"
        case "lower triangular" | "upper triangular":
            whole, method = trimmed(a, lower), "triangle"
        case "diagonal":
            whole, method = trimmed(trimmed(a, True), False), "triangle"
        case _:
            raise ValueError(f"{assume_a} is not a recognized matrix structure")
    return writable(whole, True, layout=layout_of(a)), method, lower


class _Factors:
    """A writable array, factored in place by the method that `assume_a` calls for."""

    def __init__(self, a: Array, assume_a: str | None, lower: bool, is_transposed: bool) -> None:
        if assume_a in ("lower triangular", "upper triangular"):
            lower = assume_a == "lower triangular"
        self.a, self.method, self.lower = _structured(a, assume_a, bool(lower) != is_transposed)
        self.uplo = "L" if self.lower else "U"
        self.norms = norm(self.a, self.uplo if self.method == "cholesky" else "")
        if self.method == "hermitian":
            self.method = "cholesky" if self._is_factored_as_definite() else "lu"
        elif self.method == "cholesky":
            factor_cholesky(self.a, self.lower)
        if self.method == "lu":
            self.piv, failure = factor_lu(self.a)
            if failure:
                raise failed(failure, self.a, SINGULAR)

    def _is_factored_as_definite(self) -> bool:
        """Tries Cholesky on a Hermitian matrix. If that fails, the other triangle restores it."""
        diagonal = self.a.diagonal().copy()
        if failure := _native.potrf(self.uplo, self.a):
            np.fill_diagonal(mirrored(self.a, not self.lower, True), diagonal)
        return not failure

    def solve(self, x: Array, adjoint: bool = False) -> Array:
        trans = "C" if adjoint else "N"
        if self.method == "lu":
            return substitute(_native.getrs, trans, self.a, x, self.piv)
        if self.method == "cholesky":
            return substitute(_native.potrs, self.uplo, self.a, x)
        return substitute(_native.trtrs, self.uplo + trans + "N", self.a, x)

    def invert(self) -> Array:
        a = self.a
        if a.ndim > 2 or self.method == "triangle":
            identity = beside(a, np.eye(a.shape[-1], dtype=host_type(a)))
            return self.solve(writable(spread(identity, a), False, layout=layout_of(a)))
        if self.method == "lu":
            _native.getri(a, self.piv)
            return a
        _native.potri(self.uplo, a)
        return mirrored(a, self.lower, True)

    def rcond(self) -> Any:
        if self.a.ndim > 2 or type(self.a) is not np.ndarray:
            return estimate_rcond(self.a, self.norms, self.solve)
        rcond = self.norms.copy()
        if rcond.item() >= 0:  # not NaN
            _ESTIMATORS[self.method](self.uplo, self.a, rcond)
        return rcond.item()

    def exact_rcond(self, inverse: Array) -> Any:
        """An inverse that is NaN has overflowed, unless A was NaN too."""
        norms = norm(inverse)
        if norms.ndim == 0 and (product := self.norms.item() * norms.item()) > 0:
            return 1 / product
        with np.errstate(all="ignore"):
            return 1 / (self.norms * np.fmin(norms, np.inf))


_ESTIMATORS = {"lu": _native.gecon, "cholesky": _native.pocon, "triangle": _native.trcon}


def _warn_if_ill_conditioned(a: Array, rcond: Any) -> None:
    flat = int(np.argmin(np.fmin(rcond, 1))) if a.ndim > 2 else 0
    worst = rcond.item(flat) if a.ndim > 2 else rcond
    if worst < EPSILON[host_type(a)]:
        warn(flat, a, f"Ill-conditioned matrix (rcond = {worst:.3g}): the result may be wrong", 2)


@any_array
def solve(
    a: Array,
    b: Array,
    lower: bool = False,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
    assume_a: str | None = None,
    transposed: bool = False,
) -> Array:
    """The X of A X = B, or with `transposed` of A^T X = B.

    `assume_a` takes SciPy's names. "pos", "sym" and "her" read the triangle that `lower` names. With
    None, a single host matrix is examined for being triangular or positive definite. Raises
    LinAlgError if A is singular, and gives a LinAlgWarning if its condition number is over 1 / eps.

    >>> solve([[1, 3], [2, 4]], [7, 10])
    array([1., 2.])
    """
    a, b = floating(a, b)
    a = matrices(a)
    overwrite_a = overwrite_a and _arrays.are_apart(a, b)
    a = writable(_arrays.transposed(a) if transposed else a, overwrite_a, check_finite)
    is_number = a.shape == (1, 1) and b.ndim == 1  # which, as in SciPy, divides any vector
    x = right_sides(a, b[None, :] if is_number else b, overwrite_b, check_finite)
    factors = _Factors(a, assume_a, lower, bool(transposed))
    factors.solve(x)
    if 0 not in a.shape:
        _warn_if_ill_conditioned(a, factors.rcond())
    return x[0, :] if is_number else shaped_as(x, b)


@any_array
def inv(
    a: Array,
    overwrite_a: bool = False,
    check_finite: bool = True,
    *,
    assume_a: str | None = None,
    lower: bool = False,
) -> Array:
    """The inverse of A. The options, errors and warnings are those of `solve`.

    >>> inv([[1, 3], [2, 4]])
    array([[-2. ,  1.5],
           [ 1. , -0.5]])
    """
    a = writable(matrices(*floating(a)), overwrite_a, check_finite)
    factors = _Factors(a, assume_a, lower, False)
    inverse = factors.invert()
    if 0 not in inverse.shape:
        _warn_if_ill_conditioned(inverse, factors.exact_rcond(inverse))
    return inverse


@any_array
def solve_triangular(
    a: Array,
    b: Array,
    trans: int | str = 0,
    lower: bool = False,
    unit_diagonal: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
) -> Array:
    """The X of A X = B, for the upper or `lower` triangle of `a`.

    `trans` 1 or "T" takes A^T, and 2 or "C" takes A^H. Raises LinAlgError if the diagonal has a zero.

    >>> solve_triangular([[2, 1], [0, 3]], [4, 6])
    array([1., 2.])
    """
    letters = ("L" if lower else "U") + trans_letter(trans) + ("U" if unit_diagonal else "N")
    a, b = floating(a, b)
    a = readable(matrices(a), check_finite)
    x = right_sides(a, b, overwrite_b, check_finite)
    return shaped_as(substitute(_native.trtrs, letters, a, x), b)
