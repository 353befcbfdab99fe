"""After each fault the same command finishes the study, with the same scores, and redoes no finished job."""

import re
import sys

import pandas as pd

LIMITED = """
import os, resource, sys
resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))
os.execv(sys.argv[1], sys.argv[1:])
"""


def finished_work(study):
    """The files of the jobs that Snakemake has logged as finished in the last run that got to start any."""
    logs = (path.read_text() for path in sorted(study.folder.glob(".snakemake/log/*"), reverse=True))
    log = next((text for text in logs if "Select jobs" in text), "")
    outputs = {job: path for path, job in re.findall(r"output: results/study/(\S+)\n.*\n *jobid: (\d+)", log)}
    done = {outputs.get(job) for job in re.findall(r"Finished jobid: (\d+)", log)}
    return {path: written for path, written in study.work().items() if path in done}


def assert_resumes(study, undisturbed, n_finished):
    finished = finished_work(study)
    assert len(finished) >= n_finished
    study.run()
    pd.testing.assert_frame_equal(study.scores(), undisturbed.scores(), check_exact=True)
    assert finished.items() <= study.work().items()
    for table in (undisturbed.results / "tables").glob("*.csv"):
        if not table.stem.endswith("run_times"):
            assert (study.results / "tables" / table.name).read_bytes() == table.read_bytes()
    assert {path.name for path in study.results.glob("figures/*")} == {
        path.name for path in undisturbed.results.glob("figures/*")
    }


def test_killed_in_a_download(study, undisturbed):
    study.server.stall = True
    run = study.start()
    study.wait_for(run, lambda: study.server.stalled and len(finished_work(study)) == 4)
    study.kill(run)
    assert not list(study.folder.glob("resources/*.csv"))
    study.server.stall = False
    assert_resumes(study, undisturbed, n_finished=4)


def test_terminated_in_a_fit_while_a_second_run_is_kept_out(study, undisturbed):
    (study.folder / "stall").touch()
    run = study.start(cores=4)
    study.wait_for(run, lambda: (study.folder / "stalled").exists() and len(finished_work(study)) == 7)
    assert "another run is writing to results/study" in study.run(succeeds=False)
    run.terminate()
    assert run.wait(timeout=50) != 0
    assert "Terminating processes" in (study.folder / "screen.txt").read_text()
    assert not any("out of memory" in path.read_text() for path in study.results.rglob("*.log"))
    (study.folder / "stall").unlink()
    assert_resumes(study, undisturbed, n_finished=7)


def test_killed_in_a_figure_on_one_core(study, undisturbed):
    run = study.start(cores=1)
    study.wait_for(run, lambda: any(study.results.glob("figures/*.p*")))
    study.kill(run)
    assert not (study.results / "work/figures.pickle.gz").exists()
    assert_resumes(study, undisturbed, n_finished=9)


def test_a_write_that_fails_is_not_recorded_as_a_methods_failure(study, undisturbed):
    printed = study.run(succeeds=False, prefix=[sys.executable, "-c", LIMITED])
    assert "File too large" in printed
    assert {"download_dataset", "fit_methods"} == set(re.findall(r"Error in rule (\w+)", printed))
    assert_resumes(study, undisturbed, n_finished=3)


def damage(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


def test_damaged_files_are_noticed(study, undisturbed):
    study.run()
    (download,) = study.folder.glob("resources/*.csv")
    fit = study.results / "work/fits/mine/near/own-Bayes.pickle.gz"
    damage(download)
    damage(fit)
    study.config["datasets"][1]["targets"] = ["kind"]  # The same table, but it is read again.
    assert "own-Bayes.pickle.gz is damaged. Delete it" in study.run(succeeds=False)
    assert study.server.requests == 2
    fit.unlink()
    assert_resumes(study, undisturbed, n_finished=3)


UNRULY = """
import ctypes, os, pathlib, signal, time
import numba, numpy as np, threadpoolctl

class Quiet:
    def fit(self, X, y):
        return self

    def predict(self, X):
        return np.zeros(len(X))

class Crashes(Quiet):
    def fit(self, X, y):
        ctypes.string_at(0)

class Exits(Quiet):
    def fit(self, X, y):
        os._exit(0)

class Greedy(Quiet):
    def fit(self, X, y):
        with open("attempts", "a") as file:
            file.write("x")
            attempt = file.tell()
        if attempt == 1:
            raise MemoryError
        if attempt == 2:
            os.kill(os.getpid(), signal.SIGKILL)

class Asks(Quiet):
    def fit(self, X, y):
        gpu = os.environ["CUDA_VISIBLE_DEVICES"]
        pools = {pool["num_threads"] for pool in threadpoolctl.threadpool_info()}
        print("has", repr(gpu), pools | {numba.get_num_threads()})
        if gpu:
            os.mkdir(f"gpu {gpu}")
            time.sleep(0.3)
            os.rmdir(f"gpu {gpu}")
"""


def test_a_crash_is_a_failed_fit_lack_of_memory_is_retried_and_each_job_gets_what_it_asks_for(study, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "5,7")
    (study.folder / "unruly.py").write_text(UNRULY)
    asks = {"Plain": {}, "Wide": {"threads": 2}, "A": {"gpu": True}, "B": {"gpu": True}, "C": {"gpu": "optional"}}
    methods = [{"name": name, "class": f"unruly.{name}"} for name in ("Crashes", "Exits", "Greedy")]
    methods += [{"name": name, "class": "unruly.Asks", **wish} for name, wish in asks.items()]
    study.config["methods"] = [method | {"twin": None} for method in methods]
    study.experiment |= {"datasets": ["near"], "methods": [method["name"] for method in methods], "views": ["summary"]}
    lines = study.run(succeeds=False, cores=8).splitlines()

    scores = study.scores()
    assert dict(scores.loc[scores["status"] != "ok", ["method", "status"]].to_numpy()) == {
        "Crashes": "failed: the process crashed (SIGSEGV)",
        "Exits": "failed: the process exited with status 0",
    }
    assert len(scores[scores["method"] == "Greedy"]) == 8
    logs = {path.stem.removeprefix("own-"): path.read_text() for path in study.results.glob("logs/fit/mine/near/*")}
    assert "unruly.py" in logs["Crashes"]
    assert "has '' {1}" in logs["Plain"] and "has '' {2}" in logs["Wide"]
    assert {re.search(r"has '(.*)'", logs[name])[1] for name in "ABC"} == {"5", "7"}
    assert len(lines) < 30 and "SIGSEGV" in lines[-4] and lines[-1] == "The report is results/study/report.html"
