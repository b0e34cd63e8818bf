#!/usr/bin/python3
"""Times each routine of both drop-ins against its peers, from order 1 up.

Prints Ashlar's speed over that of the better OpenBLAS at each order, and its geometric mean over
the best of all peers. Each library has its own process, which is stopped while another is timed.
"""

import argparse
import multiprocessing
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from multiprocessing.connection import Connection
from pathlib import Path
from statistics import geometric_mean

import numpy as np
from calls import ROUTINES, Array, Case, Timer

Times = dict[str, float]  # by library
Rows = dict[str, dict[int, Times]]  # by title, then order

ORDERS = "1,2,3,4,5,6,8,10,13,16,20,24,32,40,48,64,80,100,128,180,256,400,640,1000"
ASHLAR = "Ashlar"


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "routines", nargs="*", help="such as dpotrs, or dpotrs:U for one variant; default: all in d"
    )
    parser.add_argument("--peer", action="append", required=True, metavar="NAME=LIBRARY.so")
    parser.add_argument("--orders", default=ORDERS)
    parser.add_argument("--columns", default="1,2,8,n", help="right-hand sides")
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--seconds", type=float, default=0.001, help="least, for a case in a round")
    parser.add_argument("--times", action="store_true", help="print nanoseconds too")
    parser.add_argument("--plot", type=Path, metavar="PNG")
    parser.add_argument("--lib", type=Path, default=Path(__file__).parents[2] / "build/lib")
    return parser.parse_args()


def cases(options: argparse.Namespace) -> Iterator[tuple[str, Case]]:
    for text in options.routines or [f"d{routine}" for routine in ROUTINES]:
        name, _, chosen = text.partition(":")
        variants, signature = ROUTINES[name[1:]]
        has_columns = "B!" in signature or " r " in signature
        for variant in (chosen or variants).split():
            for r in options.columns.split(",") if has_columns else [""]:
                title = " ".join(filter(None, [name, variant.strip("-"), r and f"r={r}"]))
                for n in map(int, options.orders.split(",")):
                    yield title, Case(name[0], name[1:], variant, n, int(r) if r.isdigit() else n)


def serve(connection: Connection, loop: Path, libraries: list[str]) -> None:
    timer = Timer(loop, libraries)
    while True:
        connection.send(timer(*connection.recv()))


class Worker:
    """A library's process. Stopping it keeps its spinning threads off the cores."""

    def __init__(self, loop: Path, libraries: list[str]) -> None:
        self.connection, theirs = multiprocessing.Pipe()
        self.process = multiprocessing.Process(target=serve, args=(theirs, loop, libraries))
        self.process.start()
        theirs.close()

    def time(self, case: Case, seconds: float) -> tuple[float, Array]:
        os.kill(self.process.pid or 0, signal.SIGCONT)
        self.connection.send((case, seconds))
        answer: tuple[float, Array] = self.connection.recv()
        os.kill(self.process.pid or 0, signal.SIGSTOP)
        return answer


def measure(options: argparse.Namespace, workers: dict[str, Worker]) -> Rows:
    """A result that is not the first peer's ends the comparison."""
    rows: Rows = {}
    for _ in range(options.rounds):
        for title, case in cases(options):
            times, results = rows.setdefault(title, {}).setdefault(case.n, {}), []
            for name, worker in workers.items():
                time, result = worker.time(case, options.seconds)
                times[name] = min(time, times.get(name, time))
                results.append(result)
            ours, theirs = results[:2]
            if not abs(ours - theirs).max() <= np.finfo(ours.dtype).eps ** 0.3 * abs(theirs).max():
                sys.exit(f"the results differ in {case}")
    return rows


def best(times: Times, prefix: str = "") -> float:
    """The least time of the peers whose names start so, or else of all."""
    peers = [time for name, time in times.items() if name != ASHLAR and name.startswith(prefix)]
    return min(peers) if peers else best(times)


def print_table(rows: Rows, with_times: bool) -> None:
    def line(title: str, cells: list[str]) -> None:
        print(f"{title:18}", *(f"{cell:>{7 if with_times else 5}}" for cell in cells))

    line("n", [*map(str, next(iter(rows.values()))), "mean"])
    for title, row in rows.items():
        mean = geometric_mean(best(t) / t[ASHLAR] for t in row.values())
        line(
            title,
            [*(f"{best(t, 'OpenBLAS') / t[ASHLAR]:.2f}" for t in row.values()), f"{mean:.2f}"],
        )
        for name in next(iter(row.values())) if with_times else []:
            line(f"  {name}", [f"{t[name] * 1e9:.0f}" for t in row.values()])
    every = [t for row in rows.values() for t in row.values()]
    dips = sum(best(t, "OpenBLAS") < 0.95 * t[ASHLAR] for t in every)
    mean = geometric_mean(best(t) / t[ASHLAR] for t in every)
    print(f"{dips} of {len(every)} cases are under 0.95; the mean over the best peer is {mean:.2f}")


def plot(rows: Rows, path: Path) -> None:
    """A panel for each routine, with a line for each of its rows."""
    names = list(dict.fromkeys(title.split()[0] for title in rows))
    across = min(len(names), 6)
    down = -(-len(names) // across)
    script = [
        f"set terminal pngcairo size {240 * across},{30 + 200 * down} noenhanced font ',9'",
        f"set multiplot layout {down},{across} title 'Speed over the better OpenBLAS, against n'",
        "set logscale xy; set grid; unset key; set yrange [0.4:10]; set ytics (0.5, 1, 2, 4, 8)",
    ]
    for name in names:
        script.append(f"${name} << END")
        for row in (row for title, row in rows.items() if title.split()[0] == name):
            script += [f"{n} {best(t, 'OpenBLAS') / t[ASHLAR]}" for n, t in row.items()] + [""]
        script += ["END", f"set title '{name}' offset 0,-0.7"]
        script.append(f"plot ${name} with lines lc '#1f77b4', 1 lc 'red'")
    picture = subprocess.run(
        ["gnuplot"], input="\n".join(script).encode(), stdout=subprocess.PIPE, check=True
    )
    path.write_bytes(picture.stdout)


def main() -> None:
    options = arguments()
    os.environ.update(MKL_THREADING_LAYER="GNU", ASHLAR_PROFILE="none", ASHLAR_GPUS="none")
    multiprocessing.set_start_method("spawn")
    libraries = {ASHLAR: [str(options.lib / f"libashlar_{x}.so") for x in ("lapack", "blas")]}
    libraries |= {name: [path] for name, path in (peer.split("=", 1) for peer in options.peer)}
    loop = options.lib / "libsweep_loop.so"
    workers = {name: Worker(loop, paths) for name, paths in libraries.items()}
    try:
        rows = measure(options, workers)
    finally:
        for worker in workers.values():
            worker.process.kill()
    print_table(rows, options.times)
    if options.plot:
        plot(rows, options.plot)


if __name__ == "__main__":
    main()
