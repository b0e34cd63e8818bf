#!/usr/bin/env python3
"""Checks that includes point down the layers, and that no layer names what it must not know."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

# From the top. A file belongs to its nearest listed folder. Those on one line do not see each other.
LAYERS = """
    bench
    tools/ashlar tools/translate
    tools/ashlar/commands tools/translate/write
    tools/ashlar/scaling tools/translate/analysis
    tools/ashlar/solve tools/translate/read
    tools/ashlar/matrices tools/translate/source
    tools/ashlar/command_line tools/ashlar/input tools/translate/model
    autotune tools/translate/base
    autotune/trials
    tools/common
    src/compat src/fortran src/distributed/mpi
    src/distributed/grid src/scratchpad/nests
    src/scratchpad
    src/scratchpad/dma
    src/scratchpad/products
    src/api/routines
    src/api
    src/plan
    src/algorithms/cholesky src/algorithms/lu src/algorithms/qr
    src/algorithms/level3
    src/algorithms
    src/runtime/graph
    src/runtime/device
    src/runtime/timing
    src/runtime/schedule
    src/runtime
    src/kernels_cpu src/kernels_gpu
    src/base
    include
"""
DEPTH = {name: depth for depth, line in enumerate(LAYERS.splitlines()) for name in line.split()}

# The "knows nothing of" column of docs/architecture.md, as patterns that no code there may match.
ROUTINES = r"(?i:cholesky|definite|\bqr\b|_qr\b|\bqr_|\b[sdcz]?(potrf|getrf|geqrf)\()"
CUDA = r"\b(cuda[A-Z]|cublas|cusolver|CU[a-z]+\b)"
THREADS = r"\b(pthread_|thread_start|bell_)"
UNKNOWN = {
    "src/plan": f"{ROUTINES}|{CUDA}|algorithms/(cholesky|level3|lu|qr)/",
    "src/algorithms": f"{THREADS}|{CUDA}|\\b(struct stream|scalar|float)\\b",
    "src/runtime": f"{ROUTINES}|{CUDA}",
    "src/runtime/schedule": r"\bstruct (matrix|block|graph|trace)\b",
    "src/kernels_cpu": r"\bstruct (task|graph|tiling)\b",
    "src/kernels_gpu": r"\bstruct (task|graph|tiling)\b",
    "src/distributed/grid": r"\bMPI_",
    "src/distributed/mpi": r"\bstruct (task|graph|problem)\b",
    "src/scratchpad/products": f"{THREADS}|\\b(malloc|calloc|free)\\(",
}


def layer_of(path: Path) -> str | None:
    folders = (str(folder) for folder in path.relative_to(ROOT).parents)
    return next((folder for folder in folders if folder in DEPTH), None)


def faults_in(path: Path) -> list[str]:
    code = re.sub(r"/\*.*?\*/", "", path.read_text(), flags=re.DOTALL)
    name, layer = str(path.relative_to(ROOT)), layer_of(path)
    if layer is None:
        return [f"{name} is in no layer"]
    faults = []
    for header in re.findall(r'^#include "(.*)"', code, re.MULTILINE):
        places = (base / header for base in (path.parent, ROOT / "src", ROOT, ROOT / "bench"))
        found = next((place.resolve() for place in places if place.exists()), None)
        other = layer_of(found) if found else None
        # The GPU benchmarks are rehearsed on the tests' simulator.
        if other != layer and layer != "bench" and DEPTH.get(other or "", 0) <= DEPTH[layer]:
            faults.append(f"{name} includes {header}, which is not below {layer}")
    for folder, pattern in UNKNOWN.items():
        if name.startswith(f"{folder}/") and (word := re.search(pattern, code)):
            faults.append(f"{name} names {word[0]}, of which {folder} should know nothing")
    return faults


sources = [
    path
    for top in ("src", "include", "tools", "autotune", "bench")
    for path in sorted((ROOT / top).rglob("*"))
    if path.suffix in (".c", ".h", ".cu", ".cc")
]
sys.exit("\n".join(fault for path in sources for fault in faults_in(path)) or 0)
