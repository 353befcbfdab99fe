"""Snakemake itself, on a user's own tables and estimator, in a folder outside the checkout whose name has a space."""

import hashlib
import os
import signal
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pandas as pd
import pytest
import yaml

from fewlabel.core.protocol.scores import read_scores

MODEL = """
import pathlib, time
from concurrent.futures import ProcessPoolExecutor
import numpy as np

FAILS_AT = None
POOL = ProcessPoolExecutor(1)  # It is never closed, which must not keep the job alive.

class Centroids:
    def __init__(self, random_state=None):
        self.random_state = random_state

    def fit(self, X, y):
        if np.isfinite(y).sum() == FAILS_AT:
            raise RuntimeError("<b>out of luck</b>")
        if pathlib.Path("stall").exists():
            pathlib.Path("stalled").touch()
            time.sleep(600)
        print("fitting")
        pathlib.Path("checkpoint").write_bytes(bytes(300_000))
        POOL.submit(int).result()
        noise = np.random.default_rng(self.random_state).normal(0, 0.03, (2, X.shape[1]))
        self.centres = np.array([X[y == k].mean(axis=0) for k in (0, 1)]) + noise

    def predict(self, X):
        return ((X[:, None] - self.centres) ** 2).sum(axis=2).argmin(axis=1)
"""


def plants(n_rows, seed):
    rng = np.random.default_rng(seed)
    tall = rng.random(n_rows) < 0.5
    columns = {"height": rng.normal(2 * tall), "width": rng.normal(tall), "kind": np.where(tall, "oak", "fern")}
    return pd.DataFrame(columns).to_csv(index=False).encode()


REMOTE = plants(20_000, seed=1)


class Server(ThreadingHTTPServer):
    """Serves one table. While `stall` is set, it stops half way."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.stall, self.stalled, self.closing, self.requests = False, False, threading.Event(), 0


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        self.send_response(200)
        self.send_header("Content-Length", str(len(REMOTE)))
        self.end_headers()
        if self.server.stall:
            self.wfile.write(REMOTE[: len(REMOTE) // 2])
            self.server.stalled = True
            self.server.closing.wait()
        else:
            self.wfile.write(REMOTE)

    def log_message(self, *_):
        pass


class Study:
    """A local table and a downloaded one, with a user's method and a scikit-learn one."""

    def __init__(self, parent, server):
        self.folder, self.server = parent / "my study", server
        self.results = self.folder / "results/study"
        self.folder.mkdir()
        (self.folder / "my plants.csv").write_bytes(plants(300, seed=0))
        (self.folder / "my_model.py").write_text(MODEL)
        source = {"url": f"http://127.0.0.1:{server.server_port}/far.csv", "sha256": hashlib.sha256(REMOTE).hexdigest()}
        self.experiment = {
            "name": "mine",
            "datasets": ["near", "far"],
            "methods": ["Bayes", "Centroids"],
            "n_labeled": [20, 40],
            "repeats": 2,
            "max_rows": 400,
            "views": ["wilcoxon", "wins", "learning_curves"],
        }
        self.config = {
            "datasets": [{"name": "near", "path": "my plants.csv"}, {"name": "far", "path": source}],
            "methods": [
                {"name": "Centroids", "class": "my_model.Centroids"},
                {"name": "Bayes", "class": "sklearn.naive_bayes.GaussianNB", "unlabeled": "drop"},
            ],
            "experiments": [self.experiment],
        }

    def start(self, cores=2, prefix=(), flags=()):
        (self.folder / "study.yaml").write_text(yaml.safe_dump(self.config))
        command = [*prefix, sys.executable, "-m", "fewlabel", "study", "--cores", str(cores)]
        environment = {key: value for key, value in os.environ.items() if not key.startswith("FEWLABEL_")}
        # A file, since a pipe that nobody reads would block the run.
        with (self.folder / "screen.txt").open("w") as screen:
            return subprocess.Popen(
                [*command, "--configfile", "study.yaml", *flags],
                cwd=self.folder,
                env=environment | {"no_proxy": "127.0.0.1"},
                stdout=screen,
                stderr=screen,
                start_new_session=True,
            )

    def run(self, succeeds=True, **how):
        """Run to the end, and return what was printed."""
        status = self.start(**how).wait()
        printed = (self.folder / "screen.txt").read_text()
        assert (status == 0) == succeeds, printed
        return printed

    def wait_for(self, run, condition):
        while not condition():
            assert run.poll() is None, (self.folder / "screen.txt").read_text()
            time.sleep(0.01)

    def kill(self, run):
        """As a power cut or a scheduler does it: nothing gets to clean up."""
        os.killpg(run.pid, signal.SIGKILL)
        run.wait()

    def scores(self):
        return read_scores(self.results / "scores.csv").drop(columns="seconds")

    def work(self):
        """When each download, dataset, split and fit was written."""
        paths = [*self.results.glob("work/*/**/*"), *self.results.glob("splits/**/*")]
        return {str(path.relative_to(self.results)): path.stat().st_mtime_ns for path in paths if path.is_file()}


@pytest.fixture(scope="session")
def new_study(tmp_path_factory):
    servers = []

    def make():
        servers.append(server := Server())
        threading.Thread(target=server.serve_forever, daemon=True).start()
        return Study(tmp_path_factory.mktemp("workflow"), server)

    yield make
    for server in servers:
        server.closing.set()
        server.shutdown()
        server.server_close()


@pytest.fixture
def study(new_study):
    return new_study()


@pytest.fixture(scope="session")
def undisturbed(new_study):
    study = new_study()
    study.run(cores=8)
    return study
