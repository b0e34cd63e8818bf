"""Any layout or type gives the same result, and `overwrite_a` saves the copy."""

import tracemalloc

import ashlar_linalg as al
import numpy as np
import pytest
import scipy.linalg as sl
from support import assert_same, definite, random

pytestmark = pytest.mark.filterwarnings("error")

CALLS = {
    "cholesky": lambda a, b, over: al.cholesky(a, overwrite_a=over),
    "cho_factor": lambda a, b, over: al.cho_solve(al.cho_factor(a, overwrite_a=over), b, over),
    "cho_solve": lambda a, b, over: al.cho_solve((a, True), b, overwrite_b=over),
    "pivoted_cholesky": lambda a, b, over: al.pivoted_cholesky(a, overwrite_a=over)[0],
    "update": lambda a, b, over: al.cholesky_update(a, b, overwrite_c=over),
    "lu_factor": lambda a, b, over: al.lu_factor(a, overwrite_a=over)[0],
    "slogdet": lambda a, b, over: al.slogdet(a, overwrite_a=over).logabsdet,
    "solve": lambda a, b, over: al.solve(a, b, overwrite_a=over, overwrite_b=over),
    "solve_triangular": lambda a, b, over: al.solve_triangular(a, b, overwrite_b=over),
    "inv": lambda a, b, over: al.inv(a, overwrite_a=over),
    "qr": lambda a, b, over: al.qr(a, overwrite_a=over, mode="r")[0],
    "lstsq": lambda a, b, over: al.lstsq(a, b, None, over, over, lapack_driver="gelsy")[0],
}


def within(a, step=1, order="C"):
    """The same values, in a part of a larger array."""
    whole = np.full([3 * size for size in a.shape], np.nan, a.dtype, order)
    part = whole[tuple(slice(1, None, step) for _ in a.shape)][tuple(map(slice, a.shape))]
    part[...] = a
    return part


def read_only(a):
    return np.frombuffer(a.tobytes(), a.dtype).reshape(a.shape)


def misaligned(a):
    return np.frombuffer(bytearray(b"\0" + a.tobytes()), a.dtype, offset=1).reshape(a.shape)


def in_records(a):
    records = np.zeros(a.shape, [("value", a.dtype), ("other", a.real.dtype)])
    records["value"] = a
    return records["value"]


FORMS = {
    "fortran": np.asfortranarray,
    "columns": lambda a: a.mT.copy().mT,
    "block": within,
    "fortran_block": lambda a: within(a, order="F"),
    "strided": lambda a: within(a, 2),
    "reversed": lambda a: np.flip(np.flip(a).copy()),
    "read_only": read_only,
    "misaligned": misaligned,
    "records": in_records,
    "swapped": lambda a: a.astype(a.dtype.newbyteorder()),
    "wide": lambda a: a.astype(np.result_type(a, np.longdouble)),
    "list": lambda a: a.tolist(),
}


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize("form", FORMS)
def test_the_form_of_an_array_does_not_matter(name, form):
    for stack, dtype in (((), "d"), ((), "D"), ((4,), "d"), ((2, 3), "D")):
        a, b = definite((*stack, 6, 6), dtype), random((*stack, 6, 2), dtype)
        want = CALLS[name](a, b, False)
        for over in (False, True):
            assert_same(CALLS[name](FORMS[form](a.copy()), b.copy(), over), want)
            x, y = FORMS[form](a.copy()), FORMS[form](b.copy())
            assert_same(CALLS[name](x, y, over), want)
            if not over or form == "read_only":
                assert np.array_equal(x, a) and np.array_equal(y, b)


def test_overwriting_a_block_leaves_the_rest_alone():
    part = within(definite((6, 6)))
    assert np.shares_memory(al.cholesky(part, overwrite_a=True), part)
    assert np.isfinite(part.base).sum() == part.size


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize("order", "CF")
def test_overwrite_makes_no_copy(name, order):
    a, b = definite((400, 400)).copy(order), random((400,))
    tracemalloc.start()
    result = CALLS[name](a, b, True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < a.nbytes / 16
    assert name == "slogdet" or np.shares_memory(result, a if result.ndim == 2 else b)


@pytest.mark.parametrize("name", ["cho_solve", "update", "solve", "solve_triangular", "lstsq"])
def test_arguments_may_share_memory(name):
    a = definite((6, 6))
    want = CALLS[name](a, a[:, :2], False)
    assert_same(CALLS[name](a, a[:, :2], True), want)


def test_matrices_that_overlap_are_not_overwritten():
    a = definite((3, 3))
    repeated = np.lib.stride_tricks.as_strided(a.copy(), (5, 3, 3), (0, *a.strides))
    assert_same(al.cholesky(repeated, overwrite_a=True), np.stack([sl.cholesky(a)] * 5))


@pytest.mark.parametrize(
    ("a_type", "b_type", "result"),
    ["??d", "bBd", "lld", "Lfd", "eef", "fff", "fdd", "fFF", "dFD", "lFD"],
)
def test_types_are_promoted(a_type, b_type, result):
    x = al.solve(np.array([[1, 1], [0, 1]], a_type), np.array([0, 1], b_type))
    assert x.dtype == result and list(x) == [-1, 1]


@pytest.mark.parametrize("dtype", "fD")
def test_empty_arrays(dtype):
    for shape in ((0, 0), (0, 3), (3, 0)):
        a, b = np.ones(shape, dtype), np.ones((shape[0], 2), dtype)
        assert_same(al.lu_factor(a), sl.lu_factor(a))
        for mode in ("full", "r", "economic", "raw"):
            assert_same(al.qr(a, mode=mode, pivoting=True), sl.qr(a, mode=mode, pivoting=True))
        for got, want in zip(al.lstsq(a, b), sl.lstsq(a, b), strict=True):
            np.testing.assert_allclose(got, want, 1e-6)
    for stack, n, k in (((), 0, 2), ((), 3, 0), ((0,), 3, 2), ((2,), 0, 2), ((2,), 3, 0)):
        a, b = definite((*stack, n, n), dtype), np.ones((*stack, n, k), dtype)
        for name, call in CALLS.items():
            is_solve = "solve" in name or name in ("cho_factor", "lstsq")
            want = stack if name == "slogdet" else b.shape if is_solve else a.shape
            assert call(a, b, False).shape == want


class Exporter:
    """A host array of some other library, which has only DLPack."""

    def __init__(self, a):
        self.a, self.__dlpack__, self.__dlpack_device__ = a, a.__dlpack__, a.__dlpack_device__


class Standard(Exporter):
    """One whose library follows the array API standard."""

    def __array_namespace__(self, api_version=None):
        return Standard

    @staticmethod
    def from_dlpack(a):
        return Standard(np.from_dlpack(a))


def test_host_arrays_come_by_dlpack_and_return_as_their_kind():
    a, b = definite((6, 6)), random((6,))
    assert_same(al.solve(Exporter(a), b), sl.solve(a, b))
    assert_same(al.lu_solve(al.lu_factor(Standard(a)), b=Standard(b)).a, sl.solve(a, b))
    assert_same(al.slogdet(Standard(a)).sign.a, np.float64(1))
    assert np.shares_memory(al.cholesky(Standard(a), overwrite_a=True).a, a)
