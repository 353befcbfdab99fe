"""Pickles, loaded so that they can build arrays, frames and plain containers, and nothing else."""

import importlib
import pickle
from typing import Any

from fewlabel.core.errors import InputError
from fewlabel.data.files import File, as_input_error

_ALLOWED = {
    "builtins": {"dict", "frozenset", "list", "object", "set", "slice", "tuple"},
    "collections": {"OrderedDict", "defaultdict"},
    "_codecs": {"encode"},
    "copyreg": {"_reconstructor"},
    "numpy": {"dtype", "ndarray"},
    "numpy._core.multiarray": {"_reconstruct", "scalar"},
    "numpy._core.numeric": {"_frombuffer"},
    "pandas": {"DataFrame", "Index", "RangeIndex"},
    "pandas._libs.internals": {"_unpickle_block"},
    "pandas.core.frame": {"DataFrame"},
    "pandas.core.indexes.base": {"Index", "_new_Index"},
    "pandas.core.indexes.range": {"RangeIndex"},
    "pandas.core.internals.managers": {"BlockManager"},
    "scipy.sparse": {"coo_matrix", "csc_matrix", "csr_matrix"},
}
_RENAMED = {
    "__builtin__": "builtins",
    "copy_reg": "copyreg",
    "numpy.core.multiarray": "numpy._core.multiarray",
    "numpy.core.numeric": "numpy._core.numeric",
}


class _Unpickler(pickle._Unpickler):
    """The unpickler in Python. The one in C takes as much memory as one damaged index asks for."""

    def find_class(self, module: str, name: str) -> Any:
        current = "scipy.sparse" if module.startswith("scipy.sparse.") else _RENAMED.get(module, module)
        if name not in _ALLOWED.get(current, ()):
            raise pickle.UnpicklingError(f"it asks for {module}.{name}, which is not plain data")
        return getattr(importlib.import_module(current), name)


def read_pickle(file: File) -> Any:
    """Load a pickle of Python 2 or 3. It must be a pinned download, whose checksum is compared first."""
    if file.source is None:
        raise InputError(f"{file.name} is a pickle, and those are loaded only from a pinned source; save it as Parquet")
    stream = file.open()
    with as_input_error(f"cannot load the pickle {file.name}"):
        return _Unpickler(stream, encoding="latin1").load()
