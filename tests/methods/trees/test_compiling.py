import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
from scipy import sparse

from fewlabel.methods.trees import compiling, grower, nodes, pruning, space
from fewlabel.methods.trees.forest import PCTForestClassifier
from fewlabel.methods.trees.tree import PCTRegressor


def test_an_edit_to_a_module_that_the_grower_imports_renames_its_cache(tmp_path):
    def fingerprint(edited):
        copy = shutil.copytree(Path(grower.__file__).parent, tmp_path / edited, ignore=lambda *_: ["__pycache__"])
        with (copy / edited).open("a") as module:
            module.write("# edited\n")
        return compiling._fingerprint(copy / "grower.py")

    assert grower.grow.__qualname__ == f"grow_{fingerprint('drawing.py')}" != f"grow_{fingerprint('lanes.py')}"


def test_of_jobs_that_start_at_once_on_an_empty_cache_only_one_compiles(tmp_path):
    job = "from fewlabel.methods.trees.bagging import bootstrap as b; b(0, 5, 5, 5); print(len(b.stats.cache_misses))"
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    jobs = [subprocess.Popen([sys.executable, "-c", job], env=environment, stdout=subprocess.PIPE) for _ in range(2)]
    assert sorted(int(job.communicate()[0]) for job in jobs) == [0, 1]


def test_every_kind_of_input_shares_one_compiled_signature():
    X = np.asfortranarray(np.random.default_rng(0).integers(5, size=(40, 3)).astype(np.float32))
    X.flags.writeable = False
    for given in X, sparse.csr_matrix(X), X.astype(str):
        PCTRegressor(np.float32(0.5), max_depth=np.int32(3), max_features=0.5).fit(given, X).predict(given)
        PCTForestClassifier(n_estimators=2, oob_score=True).fit(given, X[:, 0]).apply(given)
    for kernel in grower.grow, nodes._descend, pruning._cut, space._plan, space._list_by_rows:
        assert len(kernel.signatures) == 1
