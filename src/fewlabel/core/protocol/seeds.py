"""Seeds that depend on names only, so that job order and other datasets change no number."""

import hashlib


def derive_seed(*names: object) -> int:
    """A 32-bit seed from, say, the study's seed, a dataset's name and a repeat."""
    return int.from_bytes(hashlib.sha256("\0".join(map(str, names)).encode()).digest()[:4])
