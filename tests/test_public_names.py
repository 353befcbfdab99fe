import subprocess
import sys
from pathlib import Path

import pytest

import fewlabel


def test_every_name_of_the_stub_loads_and_no_other():
    stub = Path(fewlabel.__file__).with_suffix(".pyi").read_text()
    assert len(fewlabel.__all__) == stub.count(" as ")
    assert [name for name in fewlabel.__all__ if getattr(fewlabel, name) is None] == []
    with pytest.raises(AttributeError, match="AutoClasifier"):
        fewlabel.AutoClasifier  # noqa: B018


def test_importing_the_package_loads_no_library():
    code = "import sys, fewlabel; print(*{'numpy', 'pandas', 'sklearn', 'torch'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "\n"
