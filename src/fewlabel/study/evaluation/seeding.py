"""Seed the global random generators, which a method uses if it takes no `random_state`."""

import random
import sys
from collections.abc import Sequence
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

import numpy as np


def seed_global_generators(seed: int) -> None:
    """Seed the generators of Python, of NumPy, and of torch on every device."""
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002 (the legacy generator is the one to be seeded)

    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(seed)
        return
    _TORCH_SEEDER.seed = seed
    if _TORCH_SEEDER not in sys.meta_path:
        sys.meta_path.insert(0, _TORCH_SEEDER)


class _TorchSeeder(MetaPathFinder):
    """Seeds torch as soon as it is imported, which a method may leave to its `fit`.

    Importing torch for every job instead would cost each of them seconds.
    """

    seed = 0

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name != "torch":
            return None
        spec = PathFinder.find_spec(name, path, target)
        if spec is None or spec.loader is None:
            return None

        loader: Any = spec.loader
        run_module = loader.exec_module

        def run_and_seed(torch: ModuleType) -> None:
            # Later fits import nothing, so this one must find the other generators as they will.
            python_state = random.getstate()
            run_module(torch)
            random.setstate(python_state)
            torch.manual_seed(self.seed)

        loader.exec_module = run_and_seed
        return spec


_TORCH_SEEDER = _TorchSeeder()
