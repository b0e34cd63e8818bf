"""Arrays in a GPU's memory, from each library that has a GPU here. It runs by itself too.

With ASHLAR_CUDA_PLUGIN set to the simulator, the library is simulated.py.
"""

import contextlib
import importlib
import os
import sys
import warnings

import ashlar_linalg as al
import numpy as np
import pytest

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
IS_SIMULATED = "sim" in os.path.basename(os.environ.get("ASHLAR_CUDA_PLUGIN", ""))
LARGE = 70 if IS_SIMULATED else 1500


class Library:
    is_mutable = True

    def get(self, x):
        return x.get()

    def own_stream(self):
        return contextlib.nullcontext()

    def late(self, x):
        """The values of x, which the current stream gives only after a long wait."""
        return x


class Simulated(Library):
    def __init__(self):
        if not IS_SIMULATED:
            pytest.skip("no simulator")
        self.xp = importlib.import_module("simulated")

    def put(self, a):
        return self.xp.asarray(a, device=int(os.environ.get("ASHLAR_SIM_GPUS", "1")) - 1)

    def transposed(self, x):
        return self.xp.matrix_transpose(x)


class Real(Library):
    def transposed(self, x):
        return x.swapaxes(-1, -2)

    def late(self, x):
        slow = self.put(np.zeros((4096, 4096), np.float32))
        for _ in range(20):
            slow = slow @ slow
        return x + slow[0, 0]


class Torch(Real):
    def __init__(self):
        self.xp = pytest.importorskip("torch")
        if not self.xp.cuda.is_available():
            pytest.skip("PyTorch has no GPU")

    def put(self, a):
        return self.xp.tensor(a, device="cuda")

    def get(self, x):
        return x.cpu().numpy()

    def own_stream(self):
        return self.xp.cuda.stream(self.xp.cuda.Stream())


class CuPy(Real):
    def __init__(self):
        self.xp = pytest.importorskip("cupy")
        if not self.xp.cuda.is_available():
            pytest.skip("CuPy has no GPU")

    def put(self, a):
        return self.xp.array(a)

    def own_stream(self):
        return self.xp.cuda.Stream(non_blocking=True)


class Jax(Real):
    is_mutable = False

    def __init__(self):
        self.jax = pytest.importorskip("jax")
        self.jax.config.update("jax_enable_x64", True)
        if self.jax.default_backend() != "gpu":
            pytest.skip("JAX has no GPU")

    def put(self, a):
        return self.jax.numpy.array(a)

    def get(self, x):
        return np.asarray(x + 0)  # JAX would remember what it once fetched of x


@pytest.fixture(params=[Simulated, Torch, CuPy, Jax], scope="module")
def library(request):
    return request.param()


def random(shape, dtype="d", seed=0):
    real, imaginary = np.random.default_rng(seed).standard_normal((2, *shape))
    return (real + 1j * imaginary if dtype in "FD" else real).astype(dtype)


def definite(shape, dtype="d"):
    a = random(shape, dtype)
    return a + a.conj().mT + 8 * shape[-1] ** 0.5 * np.eye(shape[-1], dtype=dtype)


def assert_same(library, like, got, want):
    if isinstance(want, tuple):
        for pair in zip(got, want, strict=True):
            assert_same(library, like, *pair)
    elif isinstance(want, np.ndarray | np.generic):
        assert type(got) is type(like) and got.device == like.device
        got = library.get(got)
        assert (got.shape, got.dtype) == (want.shape, want.dtype)
        roundings = 0 if want.dtype.kind == "i" else 1000 * np.finfo(want.dtype).eps
        np.testing.assert_allclose(
            got, want, 0, roundings * np.nan_to_num(abs(want)).max(initial=0)
        )
    else:
        assert got == want


# Of a definite matrix and a taller one with three columns.
CALLS = {
    "cholesky": lambda a, t, b: al.cholesky(a),
    "cholesky_lower": lambda a, t, b: al.cholesky(a, lower=True),
    "cho_solve": lambda a, t, b: al.cho_solve(al.cho_factor(a), b),
    "pivoted_cholesky": lambda a, t, b: al.pivoted_cholesky(a, lower=True),
    "update": lambda a, t, b: al.cholesky_update(al.cholesky(a), b, 2),
    "append": lambda a, t, b: al.cholesky_append(
        al.cholesky(a[..., :-2, :-2], lower=True), a[..., -2:], lower=True
    ),
    "lu_factor": lambda a, t, b: al.lu_factor(t),
    "lu_solve": lambda a, t, b: al.lu_solve(al.lu_factor(a), b, trans=2),
    "slogdet": lambda a, t, b: al.slogdet(a),
    "solve": lambda a, t, b: al.solve(a, b),
    "solve_vector": lambda a, t, b: al.solve(a, b[(0,) * (b.ndim - 2) + (slice(None), 0)]),
    "solve_definite": lambda a, t, b: al.solve(a, b, assume_a="pos"),
    "solve_hermitian": lambda a, t, b: al.solve(a, b, assume_a="her", transposed=True),
    "solve_triangular": lambda a, t, b: al.solve_triangular(a, b, trans="T", lower=True),
    "inv": lambda a, t, b: al.inv(a),
    "inv_definite": lambda a, t, b: al.inv(a, assume_a="pos"),
    "qr": lambda a, t, b: al.qr(t),
    "qr_economic": lambda a, t, b: al.qr(t, mode="economic", pivoting=True),
    "qr_raw": lambda a, t, b: al.qr(t[..., :2, :], mode="raw"),
    "lstsq": lambda a, t, b: al.lstsq(t, b),
    "lstsq_wide": lambda a, t, b: al.lstsq(a[..., :3, :], b[..., :3, :], cond=1e-4),
}


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize(("stack", "dtype"), [((), "d"), ((), "F"), ((2, 3), "D"), ((4,), "f")])
def test_results_are_the_hosts_and_stay_on_the_device(library, name, stack, dtype):
    n = 9
    hosts = definite((*stack, n, n), dtype), *(random((*stack, n, 3), dtype, s) for s in (1, 2))
    arrays = [library.put(x) for x in hosts]
    assert_same(library, arrays[0], CALLS[name](*arrays), CALLS[name](*hosts))
    for array, host in zip(arrays, hosts, strict=True):
        np.testing.assert_array_equal(library.get(array), host)


@pytest.mark.parametrize("name", ["cholesky", "solve", "qr_raw", "inv"])
def test_a_large_column_major_matrix(library, name):
    a, b = definite((LARGE, LARGE)), random((LARGE, 3))
    x = library.transposed(library.put(a))
    assert_same(library, x, CALLS[name](x, x, library.put(b)), CALLS[name](a, a, b))


@pytest.mark.parametrize("by_columns", [False, True])
def test_overwrite_uses_the_array_unless_it_is_immutable(library, by_columns):
    a = definite((40, 40))
    x = library.transposed(library.put(a)) if by_columns else library.put(a)
    c, _ = al.cho_factor(x, overwrite_a=True)
    want, _ = al.cho_factor(a.copy(), overwrite_a=True)
    assert_same(library, x, (c, x), (want, want if library.is_mutable else a))


@pytest.mark.parametrize("overwrite", [False, True])
def test_a_call_comes_after_the_work_on_the_current_stream(library, overwrite):
    a = definite((64, 64))
    want = al.cholesky(a)
    for _ in range(2):  # the first use of a card waits for much else
        with library.own_stream():
            x = library.late(library.put(a))
            got = al.cholesky(x, overwrite_a=overwrite, check_finite=False)
            assert_same(library, x, got, want)


def test_integers_strides_lists_and_empty_arrays(library):
    a = np.kron([[4, 2], [2, 10]], [[1, 7], [7, 7]]).astype(np.int32)
    x = library.put(a)
    np.testing.assert_allclose(library.get(al.solve(x[::2, ::2], [8, 22])), [1, 2], 1e-6)
    assert tuple(al.solve(library.put(np.ones((0, 0))), library.put(np.ones((0, 2)))).shape) == (
        0,
        2,
    )
    assert tuple(al.cholesky(library.put(np.ones((0, 3, 3)))).shape) == (0, 3, 3)


def test_one_factor_serves_a_stack(library):
    a, b = definite((6, 6)), random((5, 6, 2))
    x = library.put(a)
    assert_same(library, x, al.solve(x, library.put(b)), np.linalg.solve(a, b))


def test_failures_are_told(library):
    a = np.stack([np.eye(3), np.diag([1.0, -1, 1])])
    with pytest.raises(al.PivotError) as caught:
        al.cholesky(library.put(a))
    assert (caught.value.index, caught.value.pivot) == ((1,), 2)
    with pytest.raises(ValueError, match="NaN"):
        al.lu_factor(library.put(np.full((3, 3), np.nan)))
    with pytest.warns(al.LinAlgWarning):
        al.solve(library.put(np.diag([1, 1e-20])), library.put(np.ones(2)))
    with warnings.catch_warnings(action="error"):
        al.solve(library.put(np.diag([1, 1e-12])), library.put(np.ones(2)))


def test_a_low_rank_is_found(library):
    a, b = random((2, 8, 2)) @ random((2, 2, 5), seed=1), random((8,))
    x = library.put(a)
    assert_same(library, x, al.lstsq(x, library.put(b)), al.lstsq(a, b))
    assert_same(library, x, al.lstsq(x, library.put(b), 0.99), al.lstsq(a, b, 0.99))


def test_two_cards_are_refused():
    if not IS_SIMULATED or int(os.environ.get("ASHLAR_SIM_GPUS", "1")) < 2:
        pytest.skip("needs two simulated cards")
    put = Simulated().xp.asarray
    with pytest.raises(ValueError, match="one device"):
        al.solve(put(np.eye(2), 0), put(np.ones(2), 1))


if __name__ == "__main__":
    sys.exit(pytest.main([__file__, "-q", "-p", "no:cacheprovider", *sys.argv[1:]]))
