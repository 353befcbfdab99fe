"""Which edits rerun which steps. Each hash is taken in a new process, from an edited copy of the package."""

import json
import shutil
import subprocess
import sys

import pytest

from fewlabel.core.paths import ROOT

HASHES = """
import json
from fewlabel.core.sources import source_hash
steps, comparison = "fewlabel.study.steps.", "fewlabel.study.experiments.comparison"
print(json.dumps({
    "prepare": source_hash(steps + "prepare", "fewlabel.data.readers.table"),
    "split": source_hash(steps + "split"),
    "trees": source_hash(steps + "fit", comparison, "fewlabel.PCTClassifier"),
    "mine": source_hash(steps + "fit", comparison, "mypackage.model.Mine"),
    "figures": source_hash(steps + "figures", "fewlabel.report.views.wins"),
}))
"""


def hashes(folder):
    return json.loads(subprocess.check_output([sys.executable, "-c", HASHES], cwd=folder))


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sources")
    shutil.copytree(ROOT / "src/fewlabel", folder / "fewlabel", ignore=shutil.ignore_patterns("__pycache__"))
    (folder / "mypackage").mkdir()
    (folder / "mypackage/model.py").write_text("import numpy\nfrom . import helper\nclass Mine: ...\n")
    (folder / "mypackage/helper.py").write_text("def late():\n    import fewlabel as fl\n    return fl.S3VM\n")
    (folder / "mypackage/unused.py").touch()
    return folder


@pytest.mark.parametrize(
    ("edited", "rerun"),
    [
        ("fewlabel/report/views/wins.py", {"figures"}),
        ("fewlabel/report/figures.py", {"figures"}),
        ("fewlabel/methods/trees/grower.py", {"trees"}),
        ("fewlabel/study/evaluation/model.py", {"trees", "mine"}),
        ("fewlabel/data/tables/read.py", {"prepare"}),
        ("fewlabel/encoders/text.py", {"trees", "mine"}),
        ("fewlabel/__init__.py", set()),
        ("fewlabel/methods/classic/s3vm.py", {"mine"}),
        ("mypackage/helper.py", {"mine"}),
        ("mypackage/unused.py", set()),
    ],
)
def test_an_edit_changes_only_the_hashes_of_what_imports_it(copy, edited, rerun):
    before = hashes(copy)
    (copy / edited).write_text((copy / edited).read_text(encoding="utf-8") + "\nEDITED = True\n", encoding="utf-8")
    assert {step for step, digest in hashes(copy).items() if digest != before[step]} == rerun


def test_comments_and_docstrings_rerun_nothing(copy):
    before = hashes(copy)
    (copy / "mypackage/model.py").write_text('"""Mine."""\n\n# Why.\n' + (copy / "mypackage/model.py").read_text())
    assert hashes(copy) == before
