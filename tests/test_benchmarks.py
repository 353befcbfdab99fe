"""The benchmarks take too long to run here. They must import, be in the index, and be called by their real names."""

import pkgutil
import re
from importlib import import_module

import pytest

import benchmarks
from fewlabel.core.paths import ROOT
from pages import PAGES

INDEX = ROOT / "benchmarks/README.md"
# aeon's side runs in a Python of its own.
MODULES = [
    module.name
    for module in pkgutil.walk_packages(benchmarks.__path__, "benchmarks.")
    if not module.ispkg and module.name != "benchmarks.aeon_peer"
]


@pytest.mark.parametrize("name", MODULES)
def test_a_script_imports_and_is_in_the_index(name):
    import_module(name)
    path = name.removeprefix("benchmarks.").replace(".", "/")
    assert f"`{path}.py`" in INDEX.read_text(encoding="utf-8")


def test_commands_name_scripts_that_exist():
    files = [*PAGES, ROOT / "Makefile", INDEX, *ROOT.glob("benchmarks/*/*.py")]
    text = "".join(file.read_text(encoding="utf-8") for file in files)
    called = set(re.findall(r"-m (benchmarks[\w.]*\w)", text))
    assert "benchmarks.speed.sweep" in called
    assert called <= set(MODULES)
