"""The machine that a job runs on: its software, and the errors that are its fault rather than a method's."""

import errno
import platform
from functools import cache
from importlib.metadata import distributions
from typing import Any

# A full disk or quota, a file past its size limit, a failing disk or mount, no memory, and too many open files.
_MACHINE_ERRNOS = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.ESTALE, errno.ENOMEM, errno.EMFILE}


@cache
def environment() -> dict[str, Any]:
    """Describe the system, and the version of every installed package, since a user's method may need any."""
    versions: dict[str, str] = {}
    for package in distributions():
        name = package.name
        if name:
            versions.setdefault(name, package.version)  # Python imports the first on its path.
    return {
        "python": platform.python_version(),
        "system": f"{platform.system()} {platform.machine()}",
        "packages": dict(sorted(versions.items())),
    }


def is_machine_fault(error: BaseException) -> bool:
    """Whether the fit that raised this error might work with more memory, or on a sound disk."""
    if isinstance(error, OSError):
        return error.errno in _MACHINE_ERRNOS
    if isinstance(error, MemoryError):
        return True
    # When memory runs out, torch has a class of error for a GPU, and only a message for the CPU.
    return type(error).__name__ == "OutOfMemoryError" or "DefaultCPUAllocator" in str(error)
