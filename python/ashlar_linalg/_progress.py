"""Reports from long calls."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

reporter: ContextVar[Callable[[str, float], object] | None] = ContextVar("reporter", default=None)


def _draw_bar(step: str, fraction: float) -> None:
    bar = "#" * int(40 * fraction)
    end = "\n" if fraction == 1 else ""
    print(f"\r{step} [{bar:40}] {int(100 * fraction):3}%", end=end, file=sys.stderr, flush=True)


@contextmanager
def progress(report: Callable[[str, float], object] = _draw_bar) -> Iterator[None]:
    """Show a bar on stderr for each long step of this thread's calls in a `with` block.

    A `report` takes the bar's place. About 20 times a second it gets the step's name in LAPACK and
    the fraction that is done, and last 1. An exception from it cancels the call.

    >>> with progress():
    ...     c = cholesky(np.eye(2000))
    """
    token = reporter.set(report)
    try:
        yield
    finally:
        reporter.reset(token)
