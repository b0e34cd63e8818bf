"""Signatures, results, errors and warnings are SciPy's."""

import doctest
import inspect
import pickle
import warnings

import ashlar_linalg as al
import numpy as np
import pytest
import scipy.linalg as sl
import scipy.sparse
from support import assert_same, definite, dominant, random

pytestmark = pytest.mark.filterwarnings("error")
NAMES = [
    "cholesky",
    "cho_factor",
    "cho_solve",
    "qr",
    "lu_factor",
    "lu_solve",
    "solve",
    "solve_triangular",
    "lstsq",
    "inv",
]
ORDERS = [1, 2, 7, 33, 150]
SHAPES = [(1, 1), (5, 1), (1, 5), (9, 9), (40, 13), (13, 40), (200, 90)]


@pytest.fixture(params="fdFD")
def dtype(request):
    return request.param


@pytest.fixture(params=[(), (2, 3)], ids=["single", "stack"])
def stack(request):
    return request.param


def agree(name, *args, **kwargs):
    """Also in Fortran order, and the arguments are left alone."""
    want = getattr(sl, name)(*args, **kwargs)
    before = pickle.dumps(args)
    assert_same(getattr(al, name)(*args, **kwargs), want)
    assert pickle.dumps(args) == before
    if isinstance(args[0], np.ndarray):
        assert_same(getattr(al, name)(args[0].mT.copy().mT, *args[1:], **kwargs), want)
    return want


def sides(stack, n, dtype):
    """A vector, one matrix for all, one for each, and more than the stack has."""
    shapes = (n,), (n, 3), (*stack, n, 1), (2, *[1] * len(stack), n, 2)
    return [random(shape, dtype, seed=1) for shape in shapes]


@pytest.mark.parametrize("name", NAMES)
def test_signatures(name):
    ours, theirs = (inspect.signature(getattr(m, name)).parameters.values() for m in (al, sl))
    for p, q in zip(ours, theirs, strict=True):
        assert (p.name, p.kind) == (q.name, q.kind)
        assert p.default == q.default or p.name == "lwork"  # which SciPy 1.18 deprecates


@pytest.mark.parametrize("name", al.__all__)
def test_docstrings_are_true(name):
    value = getattr(al, name)
    if inspect.isfunction(value):
        (example,) = doctest.DocTestFinder().find(value, globs={"np": np, **vars(al)})
        assert example.examples and doctest.DocTestRunner().run(example).failed == 0


@pytest.mark.parametrize("n", ORDERS)
@pytest.mark.parametrize("lower", [False, True])
def test_cholesky(stack, dtype, n, lower):
    a = dominant((*stack, n, n), dtype)
    assert_same(al.cho_factor(a, lower), (agree("cholesky", a, lower=lower), lower))
    pair = sl.cho_factor(a, lower)
    for b in sides(stack, n, dtype):
        assert_same(al.cho_solve(pair, b), sl.cho_solve((pair[0], lower), b))


@pytest.mark.parametrize("shape", SHAPES)
def test_lu_factor(stack, dtype, shape):
    agree("lu_factor", random((*stack, *shape), dtype))


@pytest.mark.parametrize("n", ORDERS)
@pytest.mark.parametrize("trans", [0, 1, 2])
def test_solves_with_factors(stack, dtype, n, trans):
    a = dominant((*stack, n, n), dtype)
    pair = sl.lu_factor(a[..., ::-1, :])
    for b in sides(stack, n, dtype):
        agree("lu_solve", pair, b, trans=trans)
        agree("solve_triangular", a, b, trans="NTC"[trans])
        agree("solve_triangular", a / (8 * n), b, trans, lower=True, unit_diagonal=True)


STRUCTURES = [None, "gen", "pos", "sym", "her", "diagonal", "upper triangular", "lower triangular"]


@pytest.mark.parametrize("assume_a", [*STRUCTURES, "tridiagonal"])
@pytest.mark.parametrize("lower", [False, True])
def test_solve(stack, dtype, assume_a, lower):
    for n in (2, 33):
        a = dominant((*stack, n, n), dtype)
        for b in sides(stack, n, dtype):
            agree("solve", a, b, lower=lower, assume_a=assume_a)
        got = al.solve(a, b, lower=lower, assume_a=assume_a, transposed=True)
        whole = np.linalg.inv(sl.solve(a, np.eye(n, dtype=dtype), lower=lower, assume_a=assume_a))
        assert_same(got, np.linalg.solve(whole.mT, b))


@pytest.mark.parametrize("assume_a", STRUCTURES)
@pytest.mark.parametrize("lower", [False, True])
def test_inv(stack, dtype, assume_a, lower):
    for n in (2, 70):
        a = dominant((*stack, n, n), dtype)
        want = sl.solve(a, np.eye(n, dtype=dtype), lower=lower, assume_a=assume_a)
        assert_same(al.inv(a, assume_a=assume_a, lower=lower), want)
    agree("inv", a)


def test_a_number_is_a_matrix():
    agree("solve", 2, 4), agree("solve", 2, [4, 6]), agree("cholesky", [4.0])


@pytest.mark.parametrize("n", [3, 40])
@pytest.mark.parametrize("lower", [False, True])
def test_structure_is_detected_only_where_it_is_exact(dtype, n, lower):
    general, hermitian, b = dominant((n, n), dtype), definite((n, n), dtype), random((n,), dtype)
    indefinite = hermitian.copy()
    indefinite[-1, -1] *= -1
    for a in (np.triu(general), np.tril(general), hermitian, indefinite, general + general.T):
        for i, j, change in ((0, 0, 0), (n - 1, n - 2, 1), (0, n - 1, 1), (1, 1, 1j)):
            changed = a.copy()
            changed[i, j] += change if dtype in "FD" else abs(change)
            for x in (changed, np.asfortranarray(changed)):
                assert_same(al.solve(x, b, lower), np.linalg.solve(x, b))
                assert_same(al.inv(x, lower=lower), np.linalg.inv(x))
    assert not np.triu(al.inv(np.tril(general) * np.arange(1, 99 * n, 99)[:, None]), 1).any()


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("mode", ["full", "r", "economic", "raw"])
def test_qr(stack, dtype, shape, mode):
    a = random((*stack, *shape), dtype)
    if stack and mode == "raw":  # which SciPy cannot stack
        (h, tau), r = al.qr(a, mode=mode)
        assert_same(((h[1, 2], tau[1, 2]), r[1, 2]), sl.qr(a[1, 2], mode=mode))
        return
    want = sl.qr(a, mode=mode)
    assert_same(al.qr(a, mode=mode), (want,) if isinstance(want, np.ndarray) else want)
    if mode != "r" or not stack:
        agree("qr", a * 1.05 ** np.arange(shape[1], dtype=a.real.dtype), mode=mode, pivoting=True)


@pytest.mark.parametrize("shape", [s for s in SHAPES if s != (9, 9)])
@pytest.mark.parametrize("driver", [None, "gelsy"])
def test_lstsq(stack, dtype, shape, driver):
    a = random((*stack, *shape), dtype)
    for b in sides(stack, shape[0], dtype):
        x, residues, rank, s = al.lstsq(a, b, lapack_driver=driver)
        want = sl.lstsq(a, b, lapack_driver=driver)
        assert_same((x, rank), want[::2])
        assert_same(residues, want[1].real)
        assert_same(s, None if driver else want[3])


@pytest.mark.parametrize("seed", range(40))
def test_lstsq_finds_a_low_rank_by_default(dtype, seed):
    m, n = np.random.default_rng(seed).integers(2, 12 if seed % 2 else 200, 2)
    rank = max(min(m, n) // 3, 1)
    left, right = (np.linalg.qr(random((k, rank), dtype, seed))[0] for k in (m, n))
    a, b = left @ right.conj().T, random((m,), dtype)
    x, residues, found, s = al.lstsq(a, b)
    assert found == rank and residues.shape == (0,)
    assert_same(s, sl.svdvals(a))
    assert np.linalg.norm(x - a.conj().T @ b) <= 500 * np.finfo(dtype).eps * np.linalg.norm(b)


def test_lstsq_of_a_stack_with_mixed_ranks_and_of_a_given_cond():
    a, b = random((3, 8, 3)), random((8,))
    a[1, :, 2] = a[1, :, 0] + 1e-12 * b
    x, residues, rank, s = al.lstsq(a, b, cond=1e-8)
    assert list(rank) == [3, 2, 3] and list(np.isnan(residues)) == [False, True, False]
    assert_same(s, sl.svdvals(a))
    np.testing.assert_allclose(x, np.linalg.pinv(a, 1e-8) @ b, atol=1e-10)


@pytest.mark.parametrize("shape", [(30, 12), (12, 30)])
def test_lstsq_cuts_singular_values_that_have_no_gap(dtype, shape):
    u, _, vh = np.linalg.svd(random(shape, dtype), full_matrices=False)
    a, b = u * 0.8 ** np.arange(12, dtype="f") @ vh, random(shape[:1], dtype)
    for cond in (0.01, 0.3, 0.7):
        want = sl.lstsq(a, b, cond)
        got = al.lstsq(a.copy(), b.copy(), cond, overwrite_a=True, overwrite_b=True)
        assert_same((got[0], *got[2:]), (want[0], *want[2:]))
        assert got[1].size == (shape[0] > 12 and got[2] == 12)


@pytest.mark.parametrize("scale", [1e-305, 1e305])
def test_extreme_scales(stack, scale):
    a, b = dominant((*stack, 6, 6)), random((6,))
    assert_same(al.solve(scale * a, scale * b), sl.solve(a, b))
    x, _, rank, s = al.lstsq(scale * a, scale * b)
    assert_same((x, rank, s / scale), (sl.solve(a, b), 6, sl.svdvals(a)))


def test_lstsq_keeps_the_rank_of_a_very_tall_single_precision_matrix():
    a = random((100_000, 2), "f") * np.float32([1, 1e-3])
    assert al.lstsq(a, a[:, 1])[2] == 2


@pytest.mark.parametrize("n", [0, *ORDERS])
def test_slogdet(stack, dtype, n):
    a = dominant((*stack, n, n), dtype)[..., ::-1, :]
    assert_same(al.slogdet(a), np.linalg.slogdet(a))
    if n:
        assert np.all(al.slogdet(0 * a).sign == 0) and np.all(al.slogdet(0 * a)[1] == -np.inf)


@pytest.mark.parametrize("lower", [False, True])
def test_pivoted_cholesky(stack, dtype, lower):
    v = random((*stack, 30, 7), dtype)
    a = v @ v.conj().mT
    c, piv, rank = al.pivoted_cholesky(a, lower, tol=1e-3)
    u = c.conj().mT if lower else c
    assert np.all(rank == 7) and not u[..., 7:, :].any() and not np.tril(u, -1).any()
    permuted = np.take_along_axis(a, piv[..., None], -2)
    assert_same(u.conj().mT @ u, np.take_along_axis(permuted, piv[..., None, :], -1))
    with pytest.raises(al.LinAlgError, match="semidefinite"):
        al.pivoted_cholesky(a - np.eye(30), lower)


@pytest.mark.parametrize("lower", [False, True])
def test_update_and_append(stack, dtype, lower):
    a, v = definite((*stack, 20, 20), dtype), random((20, 3), dtype)
    c = sl.cholesky(a, lower)
    for alpha in (2, -0.25):
        want = sl.cholesky(a + alpha * v @ v.conj().T, lower)
        assert_same(al.cholesky_update(c, v, alpha, lower), want)
    for n in (0, 17, 20):
        assert_same(al.cholesky_append(c[..., :n, :n], a[..., n:], lower), c)
    with pytest.raises(al.LinAlgError):
        al.cholesky_append(c, -np.ones(21), lower)
    before = c.copy()
    with pytest.raises(al.LinAlgError):
        al.cholesky_update(c, 9 * v[:, 0], -1, lower, overwrite_c=True)
    np.testing.assert_array_equal(c, before)


@pytest.mark.parametrize("n", [4, 300])
def test_a_failure_has_its_pivot(stack, n):
    a, where = np.broadcast_to(np.eye(n), (*stack, n, n)).copy(), (1, 0)[: len(stack)]
    a[where][2, 2] = 0
    b = np.ones(n)
    for call in (
        al.cholesky,
        al.cho_factor,
        al.inv,
        lambda a: al.solve(a, b),
        lambda a: al.solve(a, b, assume_a="pos"),
        lambda a: al.solve(a, b, assume_a="diagonal"),
        lambda a: al.solve_triangular(a, b),
    ):
        with pytest.raises(sl.LinAlgError, match="3") as caught:
            call(a)
        error = pickle.loads(pickle.dumps(caught.value))
        assert (error.pivot, error.index) == (3, where)
    with pytest.warns(sl.LinAlgWarning, match="element 3") as given:
        al.lu_factor(a)
    assert given[0].filename == __file__


@pytest.mark.parametrize("assume_a", [None, "pos", "upper triangular"])
@pytest.mark.parametrize("scale", [1e-15, 1, 1e15])
def test_only_an_ill_conditioned_matrix_gives_a_warning(stack, dtype, assume_a, scale):
    eps, b = np.finfo(dtype).eps, np.ones(6, dtype)
    for small, count in ((eps**0.5 / 10, 2), (100 * eps**0.5, 0)):
        grading = np.ones((*stack, 6, 1), dtype)
        grading[(1, 2)[: len(stack)]][3] = small
        a = scale * grading * definite((*stack, 6, 6), dtype) * grading.mT
        with warnings.catch_warnings(record=True, action="always") as given:
            al.solve(a, b, assume_a=assume_a)
            al.inv(a, assume_a=assume_a)
        assert [(w.category, w.filename) for w in given] == [(sl.LinAlgWarning, __file__)] * count
        assert all("[1, 2]" in str(w.message) for w in given if stack)


@pytest.mark.parametrize("n", [14, 20])
def test_a_hilbert_matrix_gives_a_warning(stack, n):
    with pytest.warns(al.LinAlgWarning, match="rcond"):
        al.solve(np.broadcast_to(sl.hilbert(n), (*stack, n, n)), np.ones(n))


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
def test_values_that_are_not_finite_are_refused_before_anything_is_written(stack, dtype, bad):
    a, b = definite((*stack, 5, 5), dtype), random((5,), dtype)
    spoiled, before = a.copy(), a.copy()
    spoiled[(-1,) * a.ndim] = complex(0, bad) if dtype in "FD" else bad
    for call in (al.cholesky, al.cho_factor, al.lu_factor, al.qr, al.inv, al.pivoted_cholesky):
        with pytest.raises(ValueError, match="infs or NaNs"):
            call(spoiled)
    for call, options in ((al.solve, {"assume_a": "diagonal"}), (al.lstsq, {})):
        with pytest.raises(ValueError, match="but b does"):
            call(a, np.full_like(b, bad), overwrite_a=True, **options)
    np.testing.assert_array_equal(a, before)
    with warnings.catch_warnings(action="ignore", category=sl.LinAlgWarning):
        al.solve(spoiled, b, check_finite=False)


I = np.eye(3)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: al.cholesky(np.ones((2, 3))), "square"),
        (lambda: al.qr(np.ones(3)), "shape"),
        (lambda: al.qr(I, mode="reduced"), "mode"),
        (lambda: al.solve(I, np.ones(4)), "3 rows"),
        (lambda: al.solve(np.ones((2, 3, 3)), np.ones((4, 3, 1))), "broadcast"),
        (lambda: al.solve(I, I, assume_a="odd"), "structure"),
        (lambda: al.solve_triangular(I, I, trans=3), "trans"),
        (lambda: al.lstsq(I, I, lapack_driver="gels"), "driver"),
        (lambda: al.lstsq(I, I, cond=np.nan), "cond"),
        (lambda: al.pivoted_cholesky(I, tol=np.nan), "tol"),
        (lambda: al.lu_solve((I, [0, 1]), I), "piv"),
        (lambda: al.lu_solve((I, [0, 1, 3]), I), "piv"),
        (lambda: al.lu_solve((I, [0, 1, 2**32 + 2]), I), "piv"),
        (lambda: al.lu_solve((I[None], [[0, 1, -1]]), I), "piv"),
        (lambda: al.cholesky_update(I, I, 1j), "alpha"),
        (lambda: al.cholesky_append(I, I), "6 rows"),
        (lambda: al.inv([["1"]]), "numbers"),
        (lambda: al.inv(scipy.sparse.eye_array(3)), "dense"),
        (lambda: al.inv(np.ma.masked_equal(I, 0)), "masked"),
    ],
)
def test_a_bad_argument_is_named(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
