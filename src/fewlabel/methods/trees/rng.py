"""Random numbers for compiled code, as pure functions of a seed: no result depends on which thread asks."""

import numpy as np

from fewlabel._numba.compiling import inlined, signed


@inlined
def random_bits(seed: int, index: int) -> int:
    """The `index`-th number of the SplitMix64 sequence that starts at `seed`. The constants are that generator's."""
    bits = np.uint64(seed) + np.uint64(index + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return signed(bits ^ (bits >> np.uint64(31)))


@inlined
def random_below(seed: int, index: int, limit: int) -> int:
    """A random whole number from 0 to `limit` − 1, for a `limit` of at most 2³¹."""
    return (random_bits(seed, index) & 0xFFFFFFFF) * limit >> 32
