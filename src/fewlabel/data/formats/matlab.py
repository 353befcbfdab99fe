"""MATLAB files, up to version 7."""

import io
import math
from collections.abc import Sequence

import pandas as pd

from fewlabel.core.errors import InputError, check_known
from fewlabel.core.typing import MatrixLike
from fewlabel.data.files import as_input_error
from fewlabel.data.limits import check_cells, check_size

_DAMAGED = "the MATLAB file is damaged"
_NUMERIC_CLASSES = ("double", "single", "int", "uint", "logical", "sparse")


def read_variables(data: bytes, names: Sequence[str]) -> list[MatrixLike]:
    """The named arrays of numbers, dense or sparse. No other variable is unpacked."""
    from scipy.io import loadmat

    declared = _variable_headers(data)
    for name in names:
        check_known("variable", name, declared)
        shape, matlab_class = declared[name]
        if not matlab_class.startswith(_NUMERIC_CLASSES):
            raise InputError(f"the variable {name!r} is not a matrix of numbers")
        check_cells(math.prod(shape))

    with as_input_error(_DAMAGED):
        variables = loadmat(io.BytesIO(data), spmatrix=False, variable_names=names)
        return [variables[name] for name in names]


def read_matrix(data: bytes, variable: str | None) -> pd.DataFrame:
    """Read the named matrix, or the file's only one, as a dense frame with numbered columns."""
    names = list(_variable_headers(data))
    if variable is None and len(names) != 1:
        raise InputError(f"name the `variable` that holds the table: one of {', '.join(names)}")
    variable = variable or names[0]

    (matrix,) = read_variables(data, [variable])
    if getattr(matrix, "ndim", 0) != 2 or matrix.dtype.kind not in "biuf":
        raise InputError(f"the variable {variable!r} is not a matrix of numbers")
    check_size(*matrix.shape)

    if hasattr(matrix, "toarray"):
        with as_input_error(_DAMAGED):
            matrix.check_format(full_check=True)  # SciPy would write wherever a wrong index points.
            matrix = matrix.toarray()
    return pd.DataFrame(matrix, columns=[f"column {at + 1}" for at in range(matrix.shape[1])])


def _variable_headers(data: bytes) -> dict[str, tuple[tuple[int, ...], str]]:
    """Read each variable's shape and class from its header alone. Files of version 7.3 are refused."""
    from scipy.io import matlab

    with as_input_error(_DAMAGED):
        if matlab.matfile_version(io.BytesIO(data))[0] == 2:
            raise InputError("MATLAB's version 7.3 is not read; save the file with the option -v7")
        found = matlab.whosmat(io.BytesIO(data))
    declared = {name: (tuple(map(int, shape)), matlab_class) for name, shape, matlab_class in found}
    return {name: header for name, header in declared.items() if not name.startswith("__")}
