#!/usr/bin/env python3
"""Times loop nests beside their translations, compiled with the same options, over many sizes.

Prints a Markdown table of the translation's speed over the original's: at the smallest size, at the
size where it is least, and at the largest.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
INPUTS = HERE.parent.parent / "tests/tools/translate/inputs"

# For each file of cases: the largest n, and the SIDE and DEPTH of cases.h that leave room for it.
FILES = {
    HERE / "sweeps.c": (2048, 2056, 2),
    INPUTS / "textbook.c": (128, 648, 130),
}
OPTIONS = ("-O2", "-O3 -march=native")


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--compiler", default="gcc")
    parser.add_argument("--build", type=Path, default=HERE.parent.parent / "build")
    return parser.parse_args()


def compiled(options: argparse.Namespace, source: Path, flags: str, folder: Path) -> Path:
    build, (_, side, depth) = options.build.resolve(), FILES[source]
    common = [f"-I{INPUTS}", f"-DSIDE={side}", f"-DDEPTH={depth}"]
    compiler = [options.compiler, *flags.split(), *common, f"-I{build}/include"]
    library = [f"-L{build}/lib", f"-Wl,-rpath,{build}/lib", "-lashlar", "-lm"]
    for command in (
        [f"{build}/bin/ashlar-translate", *common, str(source), "-o", "translated.c"],
        [*compiler, "-DCASES=originals", "-c", str(source), "-o", "original.o"],
        [*compiler, "-DCASES=translations", "-c", "translated.c"],
        [*compiler, str(HERE / "beside.c"), "original.o", "translated.o", *library, "-o", "beside"],
    ):
        subprocess.run(command, cwd=folder, check=True)
    return folder / "beside"


def cells(output: str) -> dict[str, str]:
    ratios: dict[str, dict[int, float]] = {}
    for line in output.splitlines():
        name, n, original, translation = line.split()
        ratios.setdefault(name, {})[int(n)] = float(original) / float(translation)
    result = {}
    for name, at in ratios.items():
        least, largest = min(at, key=at.__getitem__), max(at)
        result[name] = f"{at[min(at)]:.2f} | {at[least]:.2f} ({least}) | {at[largest]:.2f} ({largest})"
    return result


def main() -> None:
    options = arguments()
    rows: dict[str, list[str]] = {}
    for source, (largest, _, _) in FILES.items():
        for flags in OPTIONS:
            with tempfile.TemporaryDirectory() as folder:
                program = compiled(options, source, flags, Path(folder))
                output = subprocess.check_output([str(program), str(largest)], text=True)
            for name, text in cells(output).items():
                rows.setdefault(name, []).append(text)
    print("| Kernel |", *(f"`{flags}`: n = 2 | Least (n) | Largest (n) |" for flags in OPTIONS))
    print("|---|" + "--:|" * 3 * len(OPTIONS))
    for name, texts in rows.items():
        print(f"| {name.replace('_', ' ')} | {' | '.join(texts)} |")


if __name__ == "__main__":
    main()
