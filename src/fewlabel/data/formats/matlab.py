"""MATLAB files, up to version 7."""

import io
import math
from collections.abc import Sequence
from typing import Any

import pandas as pd

from fewlabel.core.errors import InputError, nearest
from fewlabel.data.files import as_input_error
from fewlabel.data.limits import check_cells, check_size

_DAMAGED = "the MATLAB file is damaged"


def read_variables(data: bytes, names: Sequence[str]) -> list[Any]:
    """The named arrays of numbers, dense or sparse. No other variable is unpacked."""
    from scipy.io import loadmat

    declared = _declared(data)
    for name in names:
        if name not in declared:
            raise InputError(nearest("variable", name, declared))
        shape, kind = declared[name]
        if not kind.startswith(("double", "single", "int", "uint", "logical", "sparse")):
            raise InputError(f"the variable {name!r} is not a matrix of numbers")
        check_cells(math.prod(shape))
    with as_input_error(_DAMAGED):
        variables = loadmat(io.BytesIO(data), spmatrix=False, variable_names=names)
        return [variables[name] for name in names]


def read_matrix(data: bytes, variable: str | None) -> pd.DataFrame:
    """The file's one matrix, or the named one, with numbered columns."""
    names = list(_declared(data))
    if variable is None and len(names) != 1:
        raise InputError(f"name the `variable` that holds the table: one of {', '.join(names)}")
    (matrix,) = read_variables(data, [variable or names[0]])
    if getattr(matrix, "ndim", 0) != 2 or matrix.dtype.kind not in "biuf":
        raise InputError(f"the variable {variable or names[0]!r} is not a matrix of numbers")
    check_size(*matrix.shape)
    if hasattr(matrix, "toarray"):
        with as_input_error(_DAMAGED):
            matrix.check_format(full_check=True)  # SciPy would write wherever a wrong index points.
            matrix = matrix.toarray()
    return pd.DataFrame(matrix, columns=[f"column {at + 1}" for at in range(matrix.shape[1])])


def _declared(data: bytes) -> dict[str, tuple[tuple[int, ...], str]]:
    """Each variable's shape and class, from its header alone."""
    from scipy.io import matlab

    with as_input_error(_DAMAGED):
        if matlab.matfile_version(io.BytesIO(data))[0] == 2:
            raise InputError("MATLAB's version 7.3 is not read; save the file with the option -v7")
        found = matlab.whosmat(io.BytesIO(data))
    return {name: (tuple(map(int, shape)), kind) for name, shape, kind in found if not name.startswith("__")}
