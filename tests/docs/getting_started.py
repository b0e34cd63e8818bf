#!/usr/bin/env python3
"""Follows docs/getting-started.md as a reader would: on a fresh copy of the checkout, in one shell,
with an empty home folder and without root rights.

An `sh` block is run. The `text` block after it is all that it may print, stderr first, with "..."
for any part of a line or, alone on a line, for any lines. Any other block is saved under the name
that its first line gives.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
NOBODY = 65534
PROGRESS = "Building Ashlar"


@dataclass
class Step:
    commands: str
    shown: str = ""


def read_steps(page: str) -> list[Step]:
    steps: list[Step] = []
    for language, block in re.findall(r"^```(\w*)\n(.*?)^```$", page, re.MULTILINE | re.DOTALL):
        if language == "sh":
            steps.append(Step(block))
        elif language == "text":
            steps[-1].shown = block
        elif name := re.match(r"\S+ ([\w.]+):", block):
            steps.append(Step(f"cat >{name[1]} <<'END_OF_FILE'\n{block}END_OF_FILE\n"))
        else:
            sys.exit(f"This block is no command, output or named file:\n{block}")
    return steps


def matches(shown: str, printed: str) -> bool:
    lines = (
        r"(?:.*\n)*" if line == "..." else re.escape(line).replace(r"\.\.\.", ".*") + "\n"
        for line in shown.splitlines()
    )
    return re.fullmatch("".join(lines), printed) is not None


def copy_checkout(clone: Path) -> None:
    """The working tree as it stands, committed or not."""
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0"):
        if (ROOT / name).is_file():
            (clone / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, clone / name)


def run(steps: list[Step], home: Path) -> int:
    """Stops at the first command that fails. Step i leaves its output in i.out and i.err."""
    script = "".join(f"{{\n{s.commands}}} >~/{i}.out 2>~/{i}.err\n" for i, s in enumerate(steps))
    shell = ["bash", "-euo", "pipefail", "-c", script]
    if os.geteuid() == 0:
        subprocess.run(["chown", "-R", f"{NOBODY}:{NOBODY}", home], check=True)
        shell = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups", *shell]
    environment = {"HOME": str(home), "PATH": os.environ["PATH"]}
    return subprocess.run(shell, cwd=home / "ashlar", env=environment, check=False).returncode


def check(steps: list[Step], home: Path, status: int) -> None:
    ran = len(list(home.glob("*.out")))
    for i, step in enumerate(steps[:ran]):
        out, err = ((home / f"{i}.{stream}").read_text() for stream in ("out", "err"))
        report = f"{step.commands}\nIt printed:\n{err}{out}"
        if status and i == ran - 1:
            sys.exit(f"This failed with status {status}:\n{report}")
        if not matches(step.shown, err + out):
            sys.exit(f"This differs from the page:\n{report}\nThe page has:\n{step.shown}")
        if PROGRESS in out:
            sys.exit(f"The build's progress went to stdout:\n{report}")
    if ran == 0 or ran < len(steps):
        sys.exit(f"Only {ran} of {len(steps)} steps ran.")


def main() -> None:
    steps = read_steps((ROOT / "docs/getting-started.md").read_text())
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        copy_checkout(home / "ashlar")
        check(steps, home, run(steps, home))
    print(f"All {len(steps)} steps did what the page says.")


if __name__ == "__main__":
    main()
