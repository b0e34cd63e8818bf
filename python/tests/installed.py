"""Tries each library of an installation. With --bundled, none of them may be the system's."""

import ctypes
import os
import re
import sys
from pathlib import Path

Path("profile.json").write_text("{}")
os.environ.update(ASHLAR_KERNELS="blas", ASHLAR_PROFILE="profile.json")

import ashlar_linalg
import numpy as np

folder = Path(ashlar_linalg.__file__).parent
assert folder.is_relative_to(sys.prefix), folder
a = np.eye(900) + 1
assert abs(ashlar_linalg.solve(a, a.sum(axis=1)) - 1).max() < 1e-9

# Reading a profile takes Jansson, and naming the CPU for it takes hwloc.
description = ctypes.c_char_p()
library = ctypes.CDLL(str(folder / "lib" / "libashlar.so"))
assert library.ashlar_profile_describe(None, ctypes.byref(description)) == 0
assert b"Jansson" not in description.value, description.value
for name in ("lapack", "lapack64", "blas"):
    ctypes.CDLL(str(folder / "lib" / f"libashlar_{name}.so"))

files = set(re.findall(r"/.*\.so.*", Path("/proc/self/maps").read_text()))
assert sum("/libashlar.so" in file for file in files) == 1, files
for name in ("/libhwloc", "/libjansson", "/libopenblas", "/libgfortran"):
    assert any(name in file for file in files), f"{name} is not in {files}"
if "--bundled" in sys.argv:
    foreign = [file for file in files if not file.startswith(sys.prefix)]
    assert not [f for f in foreign if re.search("hwloc|udev|jansson|blas|fortran|quadmath", f)], (
        foreign
    )
    notices = " ".join(file.name for file in folder.parent.glob("ashlar*/licenses/*.copyright"))
    for name in ("hwloc", "jansson", "openblas", "gfortran"):
        assert name in notices, f"{name} is not in {notices}"
