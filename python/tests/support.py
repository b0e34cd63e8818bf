"""Seeded matrices, and a comparison of results."""

import subprocess
import sys

import numpy as np


def random(shape, dtype="d", seed=0):
    real, imaginary = np.random.default_rng(seed).standard_normal((2, *shape))
    return (real + 1j * imaginary if dtype in "FD" else real).astype(dtype)


def dominant(shape, dtype="d"):
    """Well conditioned, and so is the Hermitian matrix of each triangle, which is definite."""
    return random(shape, dtype) + 8 * shape[-1] ** 0.5 * np.eye(shape[-1], dtype=dtype)


def definite(shape, dtype="d"):
    a = dominant(shape, dtype)
    return a + a.conj().mT


def assert_same(got, want):
    """In type and shape, and in value to 500 roundings of the largest element."""
    if isinstance(want, tuple | list):
        for pair in zip(got, want, strict=True):
            assert_same(*pair)
    elif want is None or np.asarray(want).dtype.kind in "bi":
        np.testing.assert_array_equal(got, want)
    else:
        assert np.shape(got) == np.shape(want) and got.dtype == want.dtype
        bound = 500 * np.finfo(want.dtype).eps * abs(want).max(initial=0)
        assert (abs(got - want) <= bound).all()


def run_python(code, **options):
    """What a new interpreter prints."""
    command = [sys.executable, "-c", code]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, **options).stdout
