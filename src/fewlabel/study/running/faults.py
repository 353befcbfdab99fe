"""Tell the machine's faults from a method's."""

import errno

_OF_THE_MACHINE = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.ESTALE, errno.ENOMEM, errno.EMFILE}


def is_machine_fault(error: BaseException) -> bool:
    """Whether the same fit might work with more memory, or on a sound disk."""
    if isinstance(error, OSError):
        return error.errno in _OF_THE_MACHINE
    # torch has a class of its own for a GPU, and only a message for the CPU.
    is_torchs = type(error).__name__ == "OutOfMemoryError" or "DefaultCPUAllocator" in str(error)
    return isinstance(error, MemoryError) or is_torchs
