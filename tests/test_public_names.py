import pkgutil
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


@pytest.mark.parametrize(
    "path",
    [
        "core.settings.Settings",
        "core.types.table.Table",
        "data.catalogue.load_dataset",
        "data.files.File",
        "data.files.fixed_layout",
        "data.formats.arrays.open_npz",
        "data.limits",
        "data.tables.cells.read_cells",
        "data.tables.notes.ReadingNote",
        "data.tables.read.to_table",
        "methods.active.threshold.binary_search",
        "methods.deep.generative",
        "methods.deep.losses.squared_difference",
        "methods.deep.method.DeepMethod",
        "methods.deep.self_labeling.UDA",
        "methods.networks.heterogeneous.hocclus.Hocclus2Style",
        "methods.networks.heterogeneous.link_baselines.NcPred",
        "methods.networks.heterogeneous.link_baselines.NoLP",
    ],
)
def test_the_module_paths_that_a_released_manual_shows_still_work(path):
    assert pkgutil.resolve_name(f"fewlabel.{path}").__name__.endswith(path.rpartition(".")[2])
