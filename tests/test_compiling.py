import errno
import fcntl
import gc
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest
from filelock import FileLock
from scipy import sparse

from fewlabel._numba import compiling
from fewlabel.methods.trees import grower, nodes, pruning, scaling
from fewlabel.methods.trees.forest import PCTForestClassifier
from fewlabel.methods.trees.tree import PCTRegressor

PACKAGE = Path(compiling.__file__).parents[1]


def test_an_edit_to_a_module_that_the_grower_imports_renames_its_cache(tmp_path):
    job = (
        "from pathlib import Path; from fewlabel._numba.compiling import _fingerprint\n"
        "print(_fingerprint(Path('fewlabel/methods/trees/grower.py').absolute()))"
    )

    def fingerprint(edited):
        folder = tmp_path / Path(edited).name
        copy = shutil.copytree(PACKAGE, folder / "fewlabel", ignore=lambda *_: ["__pycache__"])
        with (copy / edited).open("a") as module:
            module.write("# edited\n")
        return subprocess.check_output([sys.executable, "-c", job], cwd=folder, text=True).strip()

    unchanged = grower._grow_trees.__qualname__.split("_")[-1]
    assert fingerprint("methods/trees/drawing.py") == unchanged
    assert unchanged not in (fingerprint("_numba/simd.py"), fingerprint("_numba/compiler.py"))


def test_of_jobs_that_start_at_once_on_an_empty_cache_only_one_compiles(tmp_path):
    job = (
        "import fewlabel.methods.trees.bagging as b; b.out_of_bag_rows(0, 5)\n"
        "print(len(b._draw_rows.stats.cache_misses))"
    )
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    jobs = [subprocess.Popen([sys.executable, "-c", job], env=environment, stdout=subprocess.PIPE) for _ in range(2)]
    assert sorted(int(job.communicate()[0]) for job in jobs) == [0, 1]


def test_no_other_module_compiles_in_a_way_of_its_own():
    users = {path.name for path in PACKAGE.rglob("*.py") if re.search(r"@(numba\.)?n?jit|cache=True", path.read_text())}
    assert not users


def test_only_one_package_imports_numba_or_llvm():
    importing = re.compile(r"^\s*(from|import) (numba|llvmlite)\b", re.MULTILINE)
    users = {path.relative_to(PACKAGE).parts[0] for path in PACKAGE.rglob("*.py") if importing.search(path.read_text())}
    assert users == {"_numba"}


def test_kernels_run_where_the_user_has_turned_compiling_off(tmp_path):
    job = tmp_path / "job.py"
    job.write_text(
        "import numba, numpy as np\n"
        "from fewlabel._numba.compiling import kernel\n"
        "from fewlabel._numba.simd import repeat, total\n"
        "@kernel\n"
        "def sixteen_times_the_median(x):\n"
        "    return total(repeat(np.median(x)))\n"
        "print(sixteen_times_the_median(np.arange(3.0)), type(numba.njit(lambda: 0)).__name__)\n"
    )
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    assert subprocess.check_output([sys.executable, job], env=environment, text=True).split() == ["16.0", "function"]


@pytest.fixture
def make_kernel(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))

    def double(x):
        return 2 * x

    return lambda: compiling.kernel(double)


def test_a_notice_is_logged_when_compiling_and_not_when_loading(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))

    def double(x):
        return 2 * x

    for _ in range(2):
        double.__qualname__ = "double"
        assert compiling.lean_kernel(double, notice="Compiling.")(2) == 4
    assert caplog.messages == ["Compiling."] and gc.isenabled()


def fails_with(code):
    def fail(*_, **__):
        raise OSError(code, os.strerror(code))

    return fail


def test_it_runs_where_no_folder_can_be_written(make_kernel, monkeypatch):
    monkeypatch.setattr(os, "makedirs", fails_with(errno.EROFS))
    kernel = make_kernel()
    assert kernel(2) == 4 and kernel.stats.cache_path is None


def test_it_runs_where_the_disk_fills_up(make_kernel, monkeypatch):
    kernel = make_kernel()
    monkeypatch.setattr(os, "replace", fails_with(errno.ENOSPC))
    assert kernel(2) == 4


@pytest.mark.parametrize("has_flock", [True, False])
def test_a_job_that_hangs_or_was_killed_stops_no_other(has_flock, make_kernel, monkeypatch):
    kernel = make_kernel()
    with FileLock(Path(kernel.stats.cache_path, "double.lock")), monkeypatch.context() as patch:
        if has_flock:
            patch.setattr(compiling, "_LONGEST_WAIT", 0.1)
        else:
            patch.setattr(fcntl, "flock", fails_with(errno.ENOSYS))
        assert kernel(2) == 4


def test_every_kind_of_input_shares_one_compiled_signature():
    X = np.asfortranarray(np.random.default_rng(0).integers(5, size=(40, 3)).astype(np.float32))
    X.flags.writeable = False
    for given in X, sparse.csr_matrix(X), X.astype(str):
        PCTRegressor(np.float32(0.5), max_depth=np.int32(3), max_features=0.5).fit(given, X).predict(given)
        PCTForestClassifier(n_estimators=2, oob_score=True).fit(given, X[:, 0]).apply(given)
    for kernel in grower._grow_trees, nodes.descend, pruning._prune_nodes, scaling._plan_columns, scaling._fill_matrix:
        assert len(kernel.signatures) == 1
