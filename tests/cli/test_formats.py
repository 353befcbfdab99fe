"""From each format of records through `ask`, typed labels and `fill` to a written table."""

import io
import json
from functools import partial

import numpy as np
import pandas as pd
import pytest
from rdkit import Chem

N = 40
TRUTH = np.tile(["farm", "heart"], N // 2)
WORDS = {"farm": ["soil", "crop", "rain", "seed", "plough"], "heart": ["blood", "pulse", "valve", "artery", "vein"]}
RNG = np.random.default_rng(0)
TEXTS = [" ".join(RNG.choice(WORDS[topic], 8)) + f", part {row}" for row, topic in enumerate(TRUTH)]
CHAINS = [start + middle for start in ("C", "O", "N", "F", "Cl") for middle in ("C", "CC", "C(C)", "COC")]
SMILES = [chain + group for chain in CHAINS for group in ("C(=O)O", "c1ccccc1")]
LABELS_FILES = {
    "csv": (pd.read_csv, pd.DataFrame.to_csv),
    "xlsx": (partial(pd.read_excel, engine="calamine"), pd.DataFrame.to_excel),
    "parquet": (pd.read_parquet, pd.DataFrame.to_parquet),
}


def json_lines():
    records = [
        {"text": f'{text}\n"end"', "meta": {"score": row % 3 / 7, "new": row % 5 == 0}, "Comments": []}
        for row, text in enumerate(TEXTS)
    ]
    return "".join(json.dumps(record) + "\n" for record in records)


def references():
    pages = ["e12", *range(1, N)]
    return "".join(
        f"TY  - JOUR\nTI  - {text}\nAU  - Li\nAU  - Roy\nSP  - {page}\nER  - \n"
        for text, page in zip(TEXTS, pages, strict=True)
    )


def sd_file():
    with Chem.SDWriter(text := io.StringIO()) as writer:
        for row, smiles in enumerate(SMILES):
            molecule = Chem.MolFromSmiles(smiles)
            molecule.SetProp("_Name", f"compound number {row}")
            molecule.SetProp("purity", f"0.9{row % 7}")
            writer.write(molecule)
    return text.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "output"),
    [
        ("texts.jsonl", json_lines(), "csv"),
        ("texts.jsonl", json_lines(), "xlsx"),
        ("search.ris", references(), "csv"),
        ("library.sdf", sd_file(), "parquet"),
        ("library.smi", "".join(f"{smiles} CPD{row}\n" for row, smiles in enumerate(SMILES)), "csv"),
    ],
    ids=["JSON Lines", "JSON Lines and a workbook", "RIS", "SD file", "SMILES"],
)
def test_labels_that_are_typed_for_asked_records_fill_the_others(fewlabel, tmp_path, name, content, output):
    read, write = LABELS_FILES[output]
    (tmp_path / name).write_text(content)
    fewlabel(f"ask {name} --text-model ngrams -n 16 --strategy random --out asked.{output}")

    asked = read(f"asked.{output}")
    rows = asked["row_in_file"].to_numpy(int) - 1
    typed = asked.assign(topic=TRUTH[rows])[::-1]
    write(typed, f"asked.{output}", index=False)

    fewlabel(f"fill {name} --text-model ngrams --target topic --labels asked.{output} --out filled.{output}")
    filled = read(f"filled.{output}")
    assert filled["topic"][rows].tolist() == TRUTH[rows].tolist()
    assert filled["topic_predicted"].tolist() == TRUTH.tolist()


def test_lists_of_labels_in_json_are_label_sets(fewlabel, read, tmp_path):
    lists = [["farm", "outdoors"] if topic == "farm" else ["heart"] for topic in TRUTH]
    records = [{"text": text, "label": lists[row] if row < 20 else None} for row, text in enumerate(TEXTS)]
    (tmp_path / "texts.json").write_text(json.dumps(records))
    fewlabel("fill texts.json --text-model ngrams --target label --out filled.csv")
    assert read("filled.csv")["label_predicted"].tolist() == list(map(str, lists))
