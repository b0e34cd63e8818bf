#!/usr/bin/env python3
"""Times loop nests beside their translations, compiled with the same options, over many sizes.

Prints a Markdown table of the translation's speed over the original's: the least among tiny
sizes, the least among the others, and that at the largest.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
INPUTS = HERE.parent.parent / "tests/tools/translate/inputs"

# For each file of cases: the largest n, and the SIDE and DEPTH of cases.h that leave room for it.
FILES = {
    HERE / "sweeps.c": (2048, 2056, 2),
    INPUTS / "textbook.c": (128, 648, 130),
    INPUTS / "factorizations.c": (512, 1032, 2),
}
OPTIONS = ("-O2", "-O3 -march=native")
TINY_SECONDS = 2e-7

# Where a short loop happens to lie can change its speed twofold.
ALIGNMENT = ("-falign-functions=64", "-falign-loops=64")


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--compiler", default="gcc")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--build", type=Path, default=HERE.parent.parent / "build")
    return parser.parse_args()


def compiled(options: argparse.Namespace, source: Path, flags: str, folder: Path) -> Path:
    build, (_, side, depth) = options.build.resolve(), FILES[source]
    common = [f"-I{INPUTS}", f"-DSIDE={side}", f"-DDEPTH={depth}"]
    compiler = [options.compiler, *flags.split(), *ALIGNMENT, *common, f"-I{build}/include"]
    library = [f"-L{build}/lib", f"-Wl,-rpath,{build}/lib", "-lashlar", "-lm"]
    for command in (
        [f"{build}/bin/ashlar-translate", *common, str(source), "-o", "translated.c"],
        [*compiler, "-DCASES=originals", "-c", str(source), "-o", "original.o"],
        [*compiler, "-DCASES=translations", "-c", "translated.c"],
        [*compiler, str(HERE / "beside.c"), "original.o", "translated.o", *library, "-o", "beside"],
    ):
        subprocess.run(command, cwd=folder, check=True)
    return folder / "beside"


class Timing(NamedTuple):
    speed: float
    original_seconds: float


def measured(program: Path, largest: int, runs: int) -> dict[str, dict[int, Timing]]:
    """For each case and size, the run with the median speed."""
    timings: dict[str, dict[int, list[Timing]]] = {}
    for _ in range(runs):
        for line in subprocess.check_output([str(program), str(largest)], text=True).splitlines():
            name, n, original, ours = line.split()
            timing = Timing(float(original) / float(ours), float(original))
            timings.setdefault(name, {}).setdefault(int(n), []).append(timing)
    return {
        name: {n: sorted(found)[runs // 2] for n, found in sizes.items() if len(found) == runs}
        for name, sizes in timings.items()
    }


def cells(sizes: dict[int, Timing]) -> str:
    tiny = [t.speed for t in sizes.values() if t.original_seconds < TINY_SECONDS]
    other = [t.speed for t in sizes.values() if t.original_seconds >= TINY_SECONDS]
    least = " | ".join(f"{min(speeds):.2f}" if speeds else "" for speeds in (tiny, other))
    return f"{least} | {sizes[max(sizes)].speed:.2f} ({max(sizes)})"


def main() -> None:
    options = arguments()
    rows: dict[str, list[str]] = {}
    for source, (largest, _, _) in FILES.items():
        for flags in OPTIONS:
            with tempfile.TemporaryDirectory() as folder:
                program = compiled(options, source, flags, Path(folder))
                for name, sizes in measured(program, largest, options.runs).items():
                    rows.setdefault(name, []).append(cells(sizes))
    print("| Kernel |", *(f"`{flags}`: tiny | Other | Largest (n) |" for flags in OPTIONS))
    print("|---|" + "--:|" * 3 * len(OPTIONS))
    for name, texts in rows.items():
        print(f"| {name.replace('_', ' ')} | {' | '.join(texts)} |")


if __name__ == "__main__":
    main()
