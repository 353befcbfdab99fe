"""MATLAB files, up to version 7."""

import io
from typing import Any

from fewlabel.core.errors import InputError


def read_mat(data: bytes) -> dict[str, Any]:
    """The variables by name: arrays of two or more dimensions, and sparse arrays."""
    from scipy.io import loadmat

    try:
        variables = loadmat(io.BytesIO(data), spmatrix=False)
    except NotImplementedError:
        raise InputError("MATLAB's version 7.3 is not read; save the file with the option -v7") from None
    except Exception as error:  # SciPy answers a damaged file with errors of many kinds.
        raise InputError(f"the MATLAB file is damaged ({error})") from None
    return {name: value for name, value in variables.items() if not name.startswith("__")}
