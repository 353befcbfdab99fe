import os
import sys
from pathlib import Path

import pytest
import yaml
from snakemake.cli import parse_args

from fewlabel.cli.main import main
from fewlabel.cli.study import snakemake_arguments
from fewlabel.core.paths import CONFIG, ROOT
from fewlabel.study.plan import Plan


@pytest.mark.parametrize("own_data", [False, True])
def test_init_writes_a_valid_config_once(fewlabel, plants, monkeypatch, own_data):
    monkeypatch.setattr(sys, "path", list(sys.path))
    plants.cells.to_csv("my: plants #1.csv", index=False)
    fewlabel("init", *(["--data", "my: plants #1.csv", "--target", "kind"] if own_data else []))
    (dataset,) = Plan(yaml.safe_load(Path("study.yaml").read_bytes()), ["study.yaml"]).datasets.values()
    assert len(dataset.load().X) == (90 if own_data else 569)
    assert "exists already" in fewlabel("init", fails=True).err


@pytest.mark.parametrize("given", ["--configfile quick", "--configfile=config/quick.yaml"])
def test_study_finds_a_shipped_config_and_lets_the_user_overrule(fewlabel, monkeypatch, given):
    calls = []
    monkeypatch.setattr(os, "execv", lambda _, command: calls.append(command))
    fewlabel(f"study {given} --cores 3")
    assert calls[0][-4:] == ["--configfile", str(CONFIG / "quick.yaml"), "--cores", "3"]


@pytest.mark.parametrize("slurm", ["profiles/slurm", "workflow/profiles/slurm"])
def test_snakemake_finds_the_slurm_profile_in_a_checkout(monkeypatch, slurm):
    pytest.importorskip("snakemake_executor_plugin_slurm")
    monkeypatch.chdir(ROOT)
    _, parsed = parse_args(["--profile", slurm])
    assert parsed.executor == "slurm"


@pytest.mark.parametrize("slurm", ["profiles/slurm", "workflow/profiles/slurm"])
def test_the_shipped_profiles_hold_outside_a_checkout_and_beside_a_users_own(tmp_path, monkeypatch, slurm):
    pytest.importorskip("snakemake_executor_plugin_slurm")
    monkeypatch.chdir(tmp_path)
    Path("profiles/default").mkdir(parents=True)
    Path("profiles/default/config.yaml").write_text("scheduler: ilp\n")
    given = f"--profile {slurm} --only a --config seed=1 --only=b"
    _, parsed = parse_args(snakemake_arguments(given.split()))
    assert (parsed.executor, parsed.keep_going, parsed.scheduler) == ("slurm", True, "ilp")
    assert parsed.config == ["only=a,b", "seed=1"]


def test_list_shows_what_a_config_can_name(capsys):
    assert main(["list"]) == 0
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert {"iris multiclass", "phoneme binary package index", "SSL-RF PCTForestClassifier trees RF"} < set(lines)
    assert "threshold Learning a threshold default papers quick" in lines
    assert main(["list", "metrics"]) == 0
    assert capsys.readouterr().out.startswith("metric")
    assert main(["list", "metrix"]) != 0
