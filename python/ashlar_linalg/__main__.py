"""Run an unchanged Python program with Ashlar under NumPy, SciPy and all that is built on them."""

import argparse
import ctypes
import os
import re
import sys
from pathlib import Path

SWITCHES = {
    ("-s", "--summary"): "end with the calls that Ashlar took and their time, on stderr",
    ("--no-blas",): "leave matrix products to the program's own BLAS",
    ("--ilp64",): "for a LAPACK whose plain names take 64-bit integers; implies --no-blas",
}


def _interpreter() -> list[str]:
    """Return this interpreter's command up to its `-m`, which may end a group such as `-um`."""
    words = sys.orig_argv[1 : len(sys.orig_argv) - len(sys.argv) + 1]
    group = words.pop().partition("ashlar_linalg")[0] or words.pop()
    return [sys.executable, *words, *([] if group == "-m" else [group.removesuffix("m")])]


def main() -> int:
    """Become the program. Only a failure to start it returns."""
    parser = argparse.ArgumentParser(
        prog="python -m ashlar_linalg",
        usage="%(prog)s [OPTIONS] (SCRIPT | -m MODULE | -c CODE) [ARGUMENTS]",
        description=__doc__,
        allow_abbrev=False,
    )
    for names, text in SWITCHES.items():
        parser.add_argument(*names, action="store_true", help=text)
    own, program = [], sys.argv[1:]
    while program and re.match("-[^-mc]|--.", program[0]):
        own.append(program.pop(0))
    options = parser.parse_args(own)
    if program in ([], ["--"]):
        parser.error("name a script, or a module after -m")

    words = [os.fsencode(word) for word in _interpreter() + program]
    drop_in = ctypes.CDLL(str(Path(__file__).parent / "lib" / "libashlar_lapack.so"))
    arguments = (ctypes.c_char_p * (len(words) + 1))(*words)
    switches = options.summary, options.no_blas, options.ilp64
    return int(drop_in.ashlar_private_launch(arguments, *switches))


if __name__ == "__main__":
    sys.exit(main())
