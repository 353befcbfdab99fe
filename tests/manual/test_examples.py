"""Every code block of the manual runs, and every command in its text parses.

| Block | Check |
|---|---|
| python | Runs, in one namespace with the page's earlier blocks |
| sh | `fewlabel` runs. Commands that would start a study, an install or a benchmark are only parsed |
| yaml | Is a valid study, list of datasets or catalogue, and the user's files in it load |
| text | Is what the block before it printed |

A block that starts with a file's name, as a comment, is also saved as that file.
"""

import importlib
import re
import shlex
import subprocess
import sys
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
import yaml
from snakemake.cli import get_argument_parser

from fewlabel.cli.main import main
from fewlabel.core.paths import ROOT
from fewlabel.data.catalogue import Dataset, load_catalogue
from fewlabel.study.plan import Plan
from pages import each_page, spans, tokens

# The configs that a reader writes. All others must exist.
OWN_CONFIGS = {"study.yaml", "my_study.yaml"}

snakemake_parser = cache(get_argument_parser)


def defined(pattern, *files):
    return {name for file in files for name in re.findall(pattern, file.read_text(encoding="utf-8"), re.MULTILINE)}


def parse_snakemake(arguments):
    given = snakemake_parser().parse_args(arguments)
    assert set(given.targets or ()) <= defined(r"^rule (\w+):", ROOT / "Snakefile", *ROOT.glob("workflow/rules/*.smk"))
    for file in given.configfile or ():
        assert str(file) in OWN_CONFIGS or (ROOT / file).is_file()


def parse_make(arguments):
    named = {re.sub("=.*", " ?=", word) if "=" in word else f"{word}:" for word in arguments}
    assert named <= defined(r"^([\w-]+(?::| \?=))", ROOT / "Makefile")


def find_path(arguments):
    assert (ROOT / arguments[0]).exists()


def find_script(arguments):
    if arguments[0] == "-m":
        arguments = [arguments[1].replace(".", "/") + ".py"]
    find_path(arguments)


def run_fewlabel(arguments):
    with patch("os.execv", return_value=0) as start:
        assert not main(arguments)
    if arguments[0] == "study":
        _, command = start.call_args.args
        parse_snakemake(command[command.index("snakemake") + 1 :])


PARSED = {"snakemake": parse_snakemake, "make": parse_make, "python": find_script, "pytest": find_path}


def run_shell(script):
    for line in script.replace("\\\n", " ").splitlines():
        if not (words := shlex.split(line, comments=True)):
            continue
        while re.match(r"[A-Z_]+=", words[0]):
            del words[0]
        programs = PARSED | {"fewlabel": run_fewlabel}
        assert words[0] in programs, f"no test knows how to run {line!r}"
        programs[words[0]](words[1:])


def load_yaml(text):
    content = yaml.safe_load(text)
    if isinstance(content, list):
        datasets = [Dataset.model_validate(entry) for entry in content]
    elif "sources" in content:
        Path("catalogue").mkdir(exist_ok=True)
        Path("catalogue/example.yaml").write_text(text, encoding="utf-8")
        assert load_catalogue(Path("catalogue")).keys() == content["datasets"].keys()
        return
    else:
        datasets = Plan(content, ["my_study.yaml"]).study.datasets
    for dataset in datasets:
        dataset.load()


def save_if_named(content):
    if named := re.match(r"# (\w+\.(py|yaml))\n", content):
        Path(named[1]).write_text(content, encoding="utf-8")
        importlib.invalidate_caches()


def run_page(page, capsys):
    """Return the namespace of the Python blocks."""
    namespace = {"__name__": "manual"}
    printed = None
    for formula in (token.content for token in tokens(page) if token.type == "code_block"):
        assert not formula.isascii(), f"only formulas are indented; put an example between fences:\n{formula}"
    for block in (token for token in tokens(page) if token.type == "fence"):
        # The empty lines make a traceback show the page's own line numbers.
        code = "\n" * (block.map[0] + 1) + block.content
        match block.info:
            case "python":
                exec(compile(code, page, "exec"), namespace)
                save_if_named(block.content)
            case "sh":
                run_shell(code)
            case "yaml":
                load_yaml(code)
                save_if_named(block.content)
            case "text" if printed is not None:
                assert [line.rstrip() for line in printed.rstrip().splitlines()] == block.content.splitlines()
            case _:
                pytest.fail(f"{page.name}, line {block.map[0] + 1}: no test knows how to run ```{block.info}")
        printed = capsys.readouterr().out
    return namespace


@each_page
def test_the_examples_run(page, folder, capsys, monkeypatch):
    if "DeepClassifier(" in page.read_text(encoding="utf-8"):
        # A default fit takes many seconds.
        monkeypatch.setattr("fewlabel.methods.deep.classifier.IMAGE_STEPS", 4)
        monkeypatch.setattr("fewlabel.methods.deep.classifier.TABLE_STEPS", 4)
    run_page(page, capsys)


@each_page
def test_the_commands_in_the_text_parse(page, folder):
    for span in spans(page):
        if re.match(rf"([A-Z_]+=\S+ )*({'|'.join(PARSED)}) |fewlabel (study|init)", span):
            run_shell(span)


def test_the_example_reader_reads(folder, capsys):
    reader = run_page(ROOT / "docs/data.md", capsys)
    np.savez("arrays.npz", X=np.eye(3), y=[1.5, 2.5, 3.5])
    table = reader["load"](reader["Options"](arrays="arrays.npz"), "regression")
    assert table.X.shape == (3, 3)
    assert table.y.tolist() == [1.5, 2.5, 3.5]


@pytest.mark.parametrize(
    ("markdown", "error"),
    [
        ("```r\nx <- 1\n```", pytest.fail.Exception),
        ("```\nprint(1)\n```", pytest.fail.Exception),
        ("```text\n1\n```", pytest.fail.Exception),
        ("```python\nprint(1)\n```\n```text\n2\n```", AssertionError),
        ("```python\nfrom fewlabel import Absent\n```", ImportError),
        ("```python\nimport fewlabel.data.catalogue as c\nc.load_dataset('wq')\n```", pytest.fail.Exception),
        ("    make absent", AssertionError),
        ("```sh\nls\n```", AssertionError),
        ("```sh\nmake absent\n```", AssertionError),
        ("```sh\nsnakemake --cores 1 absent\n```", AssertionError),
        ("```sh\nsnakemake --absent\n```", SystemExit),
        ("```sh\nfewlabel study --configfile absent\n```", AssertionError),
        ("```sh\nfewlabel ask plants.csv --target absent\n```", AssertionError),
        ("```yaml\n- {name: mine, path: my.csv, absent: 1}\n```", ValueError),
    ],
)
def test_a_wrong_example_fails(markdown, error, folder, capsys):
    (page := folder / "page.md").write_text(markdown)
    with pytest.raises(error):
        run_page(page, capsys)


def test_the_way_from_an_own_class_to_a_table(folder, capsys):
    page = ROOT / "docs/benchmark.md"
    run_page(page, capsys)
    assert len(Path("my_study.yaml").read_text().splitlines()) <= 15
    command = [sys.executable, "-m", "fewlabel", "study", "--cores", "2", "--configfile", "my_study.yaml"]
    subprocess.run(command, check=True, capture_output=True)
    (path,) = (Path(span) for span in spans(page) if span.endswith(".tex"))
    table = pd.read_csv(path.with_suffix(".csv"))
    assert set(table["n_labeled"]) == {"1%", "5%"}
    assert table["method"].nunique() == 4
    assert {"Harmonic", "Self-training", "Constant", "Centroids-supervised (weight=0.2, rounds=5)"} < set(
        table["against"]
    )
    assert (table.loc[table["against"] == "Constant", "mean_gain"] > 0.2).all()
    assert "\\toprule" in path.read_text(encoding="utf-8")


def test_five_rounds_of_the_loop_need_no_merge(folder, capsys):
    loop = next(token.content for token in tokens(ROOT / "docs/label.md") if token.type == "fence")
    ask, fill = loop.splitlines()
    table, truth = Path("plants.csv").read_bytes(), np.where(np.arange(80) % 2, "oak", "fern")
    for _ in range(5):
        run_shell(ask)
        asked = pd.read_csv("asked.csv")
        asked.assign(species=truth[asked["row_in_file"] - 2]).to_csv("asked.csv", index=False)
        run_shell(fill)
    assert pd.read_csv("filled.csv")["species"].tolist() == truth.tolist()
    assert Path("plants.csv").read_bytes() == table


def test_the_contributors_examples_pass_their_tests(folder, capsys):
    names = run_page(ROOT / "CONTRIBUTING.md", capsys)
    names["test_with_every_label_it_is_the_nearest_centroid_rule"]()
    names["test_fractions_are_numbers"]()
    names["TestCentroids"]().test_every_container_gives_the_same_model()
