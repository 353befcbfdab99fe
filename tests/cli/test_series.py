import numpy as np
import pandas as pd
import pytest

N = 60
TRUTH = np.tile(["slow", "fast"], N // 2)
LABELS = np.where(np.arange(N) < 16, TRUTH, "")
PHASES = np.random.default_rng(0).uniform(0, 6, (N, 1))
WAVES = pd.DataFrame(np.sin(np.tile([0.3, 0.9], N // 2)[:, None] * np.arange(30) + PHASES).round(3)).add_prefix("t")


def as_ts():
    lines = (f"{','.join(map(str, row))}:{label or '?'}\n" for row, label in zip(WAVES.values, LABELS, strict=True))
    return "@classLabel true slow fast\n@data\n" + "".join(lines)


def as_long():
    steps = WAVES.assign(wave=[f"w{i}" for i in range(N)], label=LABELS).melt(["wave", "label"], var_name="t")
    return steps.assign(t=steps["t"].str[1:]).to_csv(index=False)


@pytest.mark.parametrize(
    ("name", "text", "flags", "columns"),
    [
        ("waves.ts", as_ts(), "", ["case", "label"]),
        ("long.csv", as_long(), "--id wave --time t", ["wave", "label"]),
        ("wide.csv", WAVES.assign(label=LABELS).to_csv(index=False), "--series all", [*WAVES, "label"]),
    ],
    ids=["ts", "long", "wide"],
)
def test_fill_and_ask_give_one_row_a_series(fewlabel, read, tmp_path, name, text, flags, columns):
    (tmp_path / name).write_text(text)
    fewlabel(f"fill {name} --target label {flags} --predict {name} --out filled.csv")
    filled = read("filled.csv")
    assert filled.columns.tolist() == [*columns, "label_predicted", "label_confidence", "label_novel"]
    assert filled["label_predicted"].tolist() == TRUTH.tolist()
    fewlabel(f"ask {name} --target label {flags} -n 3 --out asked.csv")
    asked = read("asked.csv")
    digest = ["content_digest"] if name == "waves.ts" else []
    assert asked.columns.tolist() == [*columns, "row_in_file", "asked_by", *digest]
    assert asked["label"].tolist() == [""] * 3
    asked.assign(label="slow").to_csv("asked.csv", index=False)
    assert "3 labels" in fewlabel(f"ask {name} --target label {flags} -n 3 --out asked.csv", fails=True).err
