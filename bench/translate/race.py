#!/usr/bin/env python3
"""Times two translated nests against BLAS libraries and optimising compilers.

Each contender runs in a process of its own, in interleaved rounds, on the same number of threads.
Prints a Markdown table of the best rates, and the translation's ratio to each.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
OURS = "ashlar-translate"
NESTS = ("product", "paths")


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1000)
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=0.3, help="least time of one run")
    parser.add_argument("--peer", action="append", default=[], metavar="NAME=LIBRARY.so")
    parser.add_argument("--build", type=Path, default=HERE.parent.parent / "build")
    return parser.parse_args()


def run(command: list[str]) -> None:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{' '.join(command)} ended with {done.returncode}:\n{done.stderr}")


def rate_of(name: str, nest: str, command: list[str], environment: dict[str, str]) -> float:
    """A compiler's program that gives a wrong result is reported, and counts for nothing."""
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if done.returncode == 0:
        return float(done.stdout)
    if done.returncode != 1 or name == OURS:
        sys.exit(f"{name} failed on {nest}:\n{done.stderr}")
    program, rate = Path(command[0]).name, float(done.stdout)
    print(f"{name}: wrong result for {nest}, from {program} at {rate:.1f}", file=sys.stderr)
    return 0


def compilations(options: argparse.Namespace, folder: Path) -> list[tuple[str, list[str]]]:
    """A compiler has several entries, and is credited with its best."""
    build, nests, translated = options.build.resolve(), HERE / "nests.c", folder / "translated.c"
    run([f"{build}/bin/{OURS}", f"-DN={options.size}", str(nests), "-o", str(translated)])
    library = [f"-I{build}/include", f"-L{build}/lib", f"-Wl,-rpath,{build}/lib", "-lashlar"]
    result = [(OURS, ["gcc", "-O2", str(translated), *library])]
    parallel = f"-ftree-parallelize-loops={options.threads}"
    polly_parallel = "-mllvm -polly-parallel -l:libgomp.so.1"
    no_pattern = "-mllvm -polly-pattern-matching-based-opts=false"
    compilers = {
        "gcc -O3": ("gcc", "", parallel, f"{parallel} -floop-nest-optimize"),
        "clang with Polly": (
            "clang -mllvm -polly",
            "",
            polly_parallel,
            f"{polly_parallel} {no_pattern}",
        ),
    }
    for name, (compiler, *variants) in compilers.items():
        for variant in variants:
            for arithmetic in ("-ffp-contract=fast", "-ffast-math -mprefer-vector-width=512"):
                flags = f"-O3 -march=native {arithmetic} {variant}".split()
                result.append((name, [*compiler.split(), str(nests), *flags]))
    return result


def contenders(options: argparse.Namespace, folder: Path) -> list[tuple[str, str, list[str]]]:
    """The name, nest and command of each."""
    common, timer = [f"-DN={options.size}", f"-I{HERE}"], str(folder / "timer.o")
    run(["gcc", "-O2", *common, "-c", str(HERE / "timer.c"), "-o", timer])
    result = []
    for number, (name, command) in enumerate(compilations(options, folder)):
        program = str(folder / f"program{number}")
        run([*command, *common, timer, "-lm", "-ldl", "-o", program])
        result += [(name, nest, [program, nest, str(options.seconds)]) for nest in NESTS]
    peers = [peer.split("=", 1) for peer in options.peer or ["OpenBLAS=libopenblas.so.0"]]
    return [(name, "product", [*result[0][2], path]) for name, path in peers] + result


def measure(options: argparse.Namespace, folder: Path) -> dict[str, dict[str, float]]:
    environment = {k: v for k, v in os.environ.items() if not k.startswith("OPENBLAS_")}
    for name in ("ASHLAR", "OMP", "OPENBLAS"):
        environment[f"{name}_NUM_THREADS"] = str(options.threads)
    rates: dict[str, dict[str, float]] = {OURS: {}}
    entries = contenders(options, folder)
    for _ in range(options.rounds):
        timed = [(entry, rate_of(*entry, environment)) for entry in entries]
        for (name, nest, _command), rate in timed:
            best = rates.setdefault(name, {})
            best[nest] = max(best.get(nest, 0), rate)
        # Options that leave a compiler at under half of its best get no further round.
        entries = [entry for entry, rate in timed if 2 * rate >= rates[entry[0]][entry[1]]]
    return rates


def main() -> None:
    options = arguments()
    with tempfile.TemporaryDirectory() as folder:
        rates = measure(options, Path(folder))
    print(f"n = {options.size}, {options.threads} threads; 10^9 operations a second\n")
    print("| | Matrix product | Ratio | Most reliable path | Ratio |\n|---|--:|--:|--:|--:|")
    for name, best in rates.items():
        cells = [
            f"{best[nest]:.1f} | {rates[OURS][nest] / best[nest]:.2f}" if best.get(nest) else " | "
            for nest in NESTS
        ]
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
