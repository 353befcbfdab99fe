import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from fewlabel.core.paths import CONFIG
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
    monkeypatch.setattr(subprocess, "call", calls.append)
    fewlabel(f"study {given} --cores 3")
    assert calls[0][-4:] == ["--configfile", str(CONFIG / "quick.yaml"), "--cores", "3"]
