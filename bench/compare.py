#!/usr/bin/env python3
"""Runs ashlar-bench for Ashlar and its peers, each in its own process, in interleaved rounds.

Prints a Markdown table of each library's best GFLOP/s, and Ashlar's ratio to the best peer.
LAPACK has no poupdate, so its peer is a pass that only reads and writes the triangle.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

Rates = dict[str, dict[str, float]]  # case, then library

ROOT = Path(__file__).resolve().parent.parent
ASHLAR = "Ashlar"
PASS = "One pass"
SEMIRINGS = ("max-times", "min-plus")


def peak_for(case: str) -> str:
    """The case that measures the peak of this one's instructions."""
    return next((f"peak-{name}" for name in SEMIRINGS if case[1:].startswith(name)), "peak")


def is_for_peers(case: str) -> bool:
    ours = ("peak", "rows=1", "dma=", "triangle")
    return peak_for(case) == "peak" and not any(x in case for x in ours)


def runs_for(case: str, libraries: dict[str, str]) -> dict[str, tuple[str, str]]:
    """The library and the case to run, for each column of this case's row."""
    runs = {ASHLAR: (libraries[ASHLAR], case)}
    if "poupdate" in case:
        runs[PASS] = (libraries[ASHLAR], case.replace("poupdate", "triangle"))
    elif is_for_peers(case):
        runs = {name: (library, case) for name, library in libraries.items()}
    return runs


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help="as for ashlar-bench; default: bench/cases.txt")
    parser.add_argument("--peer", action="append", default=[], metavar="NAME=LIBRARY.so")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument(
        "--seconds", type=float, default=0.1, help="least time for a case in a round"
    )
    parser.add_argument("--coretype", help="OpenBLAS's kernels, such as Haswell; default: its best")
    parser.add_argument("--plot", type=Path, metavar="PNG", help="square double-precision cases")
    parser.add_argument("--bench", type=Path, default=ROOT / "build/bin/ashlar-bench")
    return parser.parse_args()


def run_case(options: argparse.Namespace, library: str, case: str) -> tuple[float, str]:
    """The rate and the library's description. A wrong result ends the comparison."""
    environment = {
        k: v for k, v in os.environ.items() if options.coretype or not k.startswith("OPENBLAS_")
    }
    environment["MKL_THREADING_LAYER"] = "GNU"  # the OpenMP that ashlar-bench itself links
    environment["ASHLAR_PROFILE"] = "none"
    if options.coretype:
        environment["OPENBLAS_CORETYPE"] = options.coretype
    flags = ["--benchmark_format=json", f"--benchmark_min_time={options.seconds}"]
    done = subprocess.run(
        [options.bench, *flags, library, case],
        env=environment,
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode:
        sys.exit(f"{library} failed on {case}:\n{done.stdout}{done.stderr}")
    result = json.loads(done.stdout)["benchmarks"][0]
    return result["gflops"], result.get("label", "")


def measure(options: argparse.Namespace, libraries: dict[str, str], cases: list[str]) -> Rates:
    rates: Rates = {case: {} for case in cases}
    described = {PASS}
    for round_number in range(options.rounds):
        for case in cases:
            print(f"round {round_number + 1}: {case}", file=sys.stderr)
            for name, run in runs_for(case, libraries).items():
                rate, description = run_case(options, *run)
                rates[case][name] = max(rate, rates[case].get(name, 0))
                if description and name not in described:
                    described.add(name)
                    print(f"- {name}: {description.strip()}")
    return rates


def print_table(rates: Rates, names: list[str]) -> None:
    for case in filter(lambda case: case.startswith("peak"), rates):
        pair = case.removeprefix("peak").lstrip("-") or "FMA"
        print(f"- {pair} peak, in double precision: {rates[case][ASHLAR]:.0f} GFLOP/s")
    print()
    print("| Case |", " | ".join(names), "| Ratio | Of peak |")
    print("|---|" + "---:|" * (len(names) + 2))
    for case, row in rates.items():
        if case.startswith("peak"):
            continue
        best_peer = max((rate for name, rate in row.items() if name != ASHLAR), default=0)
        cells = [f"{row[name]:.{int(row[name] < 20)}f}" if name in row else "" for name in names]
        ratio = f"{row[ASHLAR] / best_peer:.2f}" if best_peer else ""
        share = row[ASHLAR] / rates[peak_for(case)][ASHLAR] / (2 if case[0] in "sc" else 1)
        print(f"| `{case}` |", " | ".join(cells), f"| {ratio} | {share:.0%} |")


def plot(rates: Rates, names: list[str], path: Path) -> None:
    script = [
        "set terminal pngcairo size 1000,400 noenhanced font ',11'",
        "set multiplot layout 1,2",
        "set logscale x; set grid; set key top left; set xlabel 'n'; set ylabel 'GFLOP/s'",
        f"set yrange [0:{1.3 * rates['peak'][ASHLAR]}]",
    ]
    titles = [
        "'" + " ".join(name.split()).replace("'", "''").replace("`", "") + "'" for name in names
    ]
    for routine in ("dpotrf", "dgeqrf"):
        sizes = [case.removeprefix(f"{routine},n=") for case in rates]
        script.append(f"${routine} << END")
        for n in sorted(int(size) for size in sizes if size.isdigit()):
            script.append(
                f"{n} " + " ".join(str(rates[f"{routine},n={n}"][name]) for name in names)
            )
        curves = [
            f"${routine} using 1:{i + 2} with linespoints lw 2 title {t}"
            for i, t in enumerate(titles)
        ]
        curves.append(f"{rates['peak'][ASHLAR]} dashtype 2 lc 'gray' title 'FMA peak'")
        script += ["END", f"set title '{routine}'", "plot " + ", ".join(curves)]
    picture = subprocess.run(
        ["gnuplot"], input="\n".join(script).encode(), stdout=subprocess.PIPE, check=True
    )
    path.write_bytes(picture.stdout)


def main() -> None:
    options = arguments()
    if not all("=" in peer for peer in options.peer):
        sys.exit("--peer takes NAME=LIBRARY.so")
    libraries = {ASHLAR: "ashlar"} | dict(peer.split("=", 1) for peer in options.peer)
    cases = options.cases or (ROOT / "bench/cases.txt").read_text().split()
    rates = measure(options, libraries, [*sorted({"peak", *map(peak_for, cases)}), *cases])
    print_table(rates, [*libraries, *{PASS for row in rates.values() if PASS in row}])
    if options.plot:
        plot(rates, list(libraries), options.plot)


if __name__ == "__main__":
    main()
