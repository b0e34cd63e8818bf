"""The Fortran routines of both drop-ins: their inputs, and the timing of one call."""

import ctypes
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

Array = Any  # NumPy's

# The variants of each routine, then its arguments. A variant's letters fill each "?" in turn, and
# the variants "tall" and "wide" set m. A star marks an array that is written, and "!" one that also
# holds a result which all libraries must agree on. Only complex routines take "rwork".
ROUTINES = {
    "potrf": ("L U", "? n H! n info"),
    "potrs": ("L U", "? n r H n B! n info"),
    "posv": ("L U", "? n r H* n B! n info"),
    "potri": ("L U", "? n H! n info"),
    "pstrf": ("L U", "? n H! n ints int tol work info"),
    "sposv": ("L", "? n r H* n B n B! n work work rwork int info"),
    "trtrs": ("LNN LCN UNN UCN", "? ? ? n r H n B! n info"),
    "getrf": ("-", "m n P! m ints info"),
    "getrs": ("N C", "? n r H n ipiv B! n info"),
    "gesv": ("-", "n r P* n ints B! n info"),
    "getri": ("-", "n H! n ipiv work lwork info"),
    "gecon": ("1", "? n H n one real! work work info"),
    "geqrf": ("- tall", "m n G! m work work lwork info"),
    "ormqr": ("LC", "? ? m r n V m tau B! m work lwork info"),
    "orgqr": ("-", "m n n V! m tau work lwork info"),
    "geqp3": ("-", "m n G! m ints work work lwork rwork info"),
    "gels": ("- tall wide", "N m n r D* m B! ldb work lwork info"),
    "gelsy": ("-", "m n r D* m B! ldb ints tol int work lwork rwork info"),
    "gemm": ("NN CN NC", "? ? n r n one G n B second one B! n"),
    "symm": ("LL RU", "? ? rows cols one H n B rows one B! rows"),
    "syrk": ("LN UC", "? ? n r one B second one H! n"),
    "syr2k": ("LN UC", "? ? n r one B second B second one H! n"),
    "trmm": ("LLNN LUCN RLCN RUNN", "? ? ? ? rows cols one H n B! rows"),
    "trsm": ("LLNN LUCN RLCN RUNN", "? ? ? ? rows cols one H n B! rows"),
}
COMPLEX_NAMES = {
    "sposv": "cposv",
    "ormqr": "unmqr",
    "orgqr": "ungqr",
    "symm": "hemm",
    "syrk": "herk",
    "syr2k": "her2k",
}
TYPES = {"s": np.float32, "d": np.float64, "c": np.complex64, "z": np.complex128}
ARGUMENTS = 16  # as in loop.c
CACHED_BYTES = 16 << 10


@dataclass(frozen=True)
class Case:
    """One call, with r right-hand sides."""

    precision: str
    routine: str
    variant: str
    n: int
    r: int

    def symbol(self) -> str:
        names = COMPLEX_NAMES if self.precision in "cz" else {}
        return f"{self.precision}{names.get(self.routine, self.routine)}_"

    def sizes(self) -> dict[str, int]:
        n, r = self.n, self.r
        m = {"tall": 2 * n, "wide": (n + 1) // 2}.get(self.variant, n)
        rows, cols = (r, n) if self.variant[0] == "R" else (n, r)
        second = r if self.variant[1:] == "C" else n
        sizes = {"m": m, "n": n, "r": r, "ldb": max(m, n), "lwork": 160 * (n + r) + 8000}
        return sizes | {"rows": rows, "cols": cols, "second": second}


def matrix(case: Case, kind: str) -> Array:
    """By columns. G and B are noise. D has a heavy diagonal. So has H, which is both positive
    definite and a well-conditioned factor. P is D with its rows shuffled, so that all libraries
    find the same pivots. V and tau are reflectors."""
    sizes = case.sizes()
    n, random = case.n, np.random.default_rng(int(kind == "B"))
    shape = (case.r, sizes["ldb"]) if kind == "B" else (n, sizes["m"])
    a = random.uniform(-1, 1, shape)
    if case.precision in "cz":
        a = a + 1j * random.uniform(-1, 1, shape)
    if kind in "DHP":
        a /= 4 * np.sqrt(n)
        np.fill_diagonal(a, 1 + random.permutation(n) / n)
    if kind == "P":
        a = a[:, random.permutation(n)]
    if kind == "tau":
        a = 2 / (1 + (abs(np.triu(a, 1)) ** 2).sum(axis=1))
    return a.astype(TYPES[case.precision], order="C")


def argument(case: Case, name: str) -> Array:
    n, sizes, scalar = case.n, case.sizes(), TYPES[case.precision]
    if name in sizes:
        return np.array([sizes[name]], np.int32)
    if name in ("G", "D", "H", "P", "B", "V", "tau"):
        return matrix(case, name)
    if len(name) == 1:
        return np.frombuffer(name.encode(), np.uint8)
    return {
        "work": lambda: np.empty(sizes["lwork"] + n * (n + case.r), scalar),
        "rwork": lambda: np.empty(2 * n, scalar),
        "one": lambda: np.ones(1, scalar),
        "tol": lambda: np.full(1, np.finfo(scalar).eps, np.finfo(scalar).dtype),
        "real": lambda: np.zeros(1, np.finfo(scalar).dtype),
        "ipiv": lambda: np.random.default_rng(2).integers(np.arange(n) + 1, n + 1, dtype=np.int32),
        "ints": lambda: np.zeros(n, np.int32),
        "int": lambda: np.zeros(1, np.int32),
        "info": lambda: np.zeros(1, np.int32),
    }[name]()


def names_of(case: Case) -> list[str]:
    letters = iter(case.variant if case.precision in "cz" else case.variant.replace("C", "T"))
    names = [next(letters) if x == "?" else x for x in ROUTINES[case.routine][1].split()]
    return [x for x in names if x != "rwork" or case.precision in "cz"]


class Timer:
    """Times the routines of some libraries, each from the first that has it."""

    def __init__(self, loop: Path, libraries: list[str]) -> None:
        self.libraries = [ctypes.CDLL(library) for library in libraries]
        self.loop = ctypes.CDLL(str(loop)).time_calls
        pointer = ctypes.c_void_p
        self.loop.restype = ctypes.c_double
        self.loop.argtypes = [pointer, pointer, ctypes.c_int, pointer, pointer]
        self.loop.argtypes += (ctypes.c_size_t, ctypes.c_double)

    def __call__(self, case: Case, seconds: float) -> tuple[float, Array]:
        """The seconds that a call takes, and some elements of its result, or NaN if it failed."""
        routine = next(x[case.symbol()] for x in self.libraries if hasattr(x, case.symbol()))
        names = names_of(case)
        arrays = [argument(case, name.rstrip("*!")) for name in names]
        written = [i for i, x in enumerate(names) if x[-1] in "*!" or x == "ints"]
        starts = np.cumsum([0] + [-(-arrays[i].nbytes // 64) * 64 for i in written])
        count = min(max(CACHED_BYTES // starts[-1], 1), 64)
        inputs = np.zeros((count, starts[-1]), np.uint8)
        outputs = inputs.copy()
        lists = np.ones((count, ARGUMENTS), np.uintp)
        lists[:, : len(arrays)] = [a.ctypes.data for a in arrays]
        for i, start in zip(written, starts, strict=False):
            end = start + arrays[i].nbytes
            inputs[:, start:end] = arrays[i].ravel().view(np.uint8)
            lists[:, i] = outputs.ctypes.data + start + starts[-1] * np.arange(count)
            if names[i][-1] == "!":
                result = outputs[0, start:end].view(arrays[i].dtype)
        blocks = (outputs.ctypes.data, inputs.ctypes.data, inputs.nbytes)
        time = self.loop(routine, lists.ctypes.data, count, *blocks, seconds)
        failed = names[-1] == "info" and arrays[-1][0] != 0
        if case.routine in ("gels", "gelsy"):  # what is left under X is not a result
            result = result.reshape(case.r, -1)[:, : case.n].ravel()
        return time, result[:: (len(result) // 500) | 1] * (np.nan if failed else 1)
