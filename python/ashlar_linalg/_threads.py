"""Ashlar's threads. Importing this module makes them known to threadpoolctl."""

import threadpoolctl

from . import _native


class _Controller(threadpoolctl.LibController):  # type: ignore[misc, unused-ignore]
    user_api = "blas"
    internal_api = "ashlar"
    filename_prefixes = ("libashlar.so",)

    def get_num_threads(self) -> int:
        return _native.get_threads()

    def set_num_threads(self, num_threads: int) -> None:
        _native.set_threads(min(max(num_threads, 1), 4096))

    def get_version(self) -> str:
        return _native.version


threadpoolctl.register(_Controller)


def release() -> None:
    """End Ashlar's threads, and free the host and GPU memory that it keeps between calls.

    Later calls start what they need again.

    >>> release()
    """
    _native.release()
