#!/usr/bin/env python3
"""Checks that each relative link in the Markdown files names a file, and a heading that it has."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def prose(page: Path) -> str:
    return re.sub(r"^```.*?^```$", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(page: Path, link: str) -> bool:
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


broken = [
    f"{page.relative_to(ROOT)}: broken link to {link}"
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
    for link in re.findall(r"\]\(([^):\s]+)\)", prose(page))
    if not resolves(page, link)
]
sys.exit("\n".join(broken) or 0)
