#!/usr/bin/python3
"""Time the whole of a short program, start.c, on OpenBLAS, under the drop-in and on the C API."""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent


def build(program: Path, *flags: str) -> Path:
    include = f"-I{HERE.parents[1] / 'include'}"
    subprocess.run(["cc", "-O2", include, HERE / "start.c", "-o", program, *flags], check=True)
    return program


def milliseconds(program: Path, preload: str) -> float:
    environment = os.environ | {"LD_PRELOAD": preload}
    start = time.perf_counter()
    subprocess.run([program], env=environment, check=True)
    return 1e3 * (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lib", type=Path, default=HERE.parents[1] / "build/lib")
    parser.add_argument("--rounds", type=int, default=50)
    options = parser.parse_args()
    lib = options.lib.resolve()
    with tempfile.TemporaryDirectory() as folder:
        lapack = build(Path(folder, "lapack"), "-lopenblas")
        api = build(Path(folder, "api"), "-DC_API", f"-L{lib}", f"-Wl,-rpath,{lib}", "-lashlar")
        sides = {
            "OpenBLAS": (lapack, ""),
            "OpenBLAS and the drop-in": (lapack, str(lib / "libashlar_lapack.so")),
            "The C API": (api, ""),
        }
        rounds = [[milliseconds(*side) for side in sides.values()] for _ in range(options.rounds)]
    print("| Program | Least (ms) | Median (ms) |\n|---|--:|--:|")
    for name, times in zip(sides, zip(*rounds, strict=True), strict=True):
        print(f"| {name} | {min(times):.1f} | {statistics.median(times):.1f} |")


if __name__ == "__main__":
    main()
