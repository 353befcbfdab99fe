"""`fewlabel init`: a first config for a study of one's own datasets."""

import json
import os
import re
import shlex
import textwrap
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fewlabel.cli.flags import TABLE, Texts, repeated
from fewlabel.core.errors import InputError

TEMPLATE = """\
# A study of your own. Run it with: fewlabel study --configfile {file}
# Results go to results/<name of this file>/, starting with report.html. docs/config.md lists every key.
seed: 0

# Your tables: CSV, TSV, Excel, Parquet or ARFF, with paths relative to this file. The study hides labels and scores
# the predictions against them, so it needs well over a hundred labelled rows. With fewer, use `fewlabel fill`.
{datasets}
#    drop: [sample_id]     # columns not to learn from
#    task: multiclass      # needed where whole numbers could be classes or amounts; or binary, regression,
#                          # mtr (multi-target regression), mtc (multi-target classification),
#                          # mlc (multi-label classification), hmlc (hierarchical multi-label classification)

# Your own methods, if any: a class with fit(X, y) and predict(X), in a module beside this file or installed.
# methods:
#   - name: Mine
#     class: my_module.Mine
#     params: {{}}
#     unlabeled: missing   # how unlabelled rows reach fit: missing (NaN), -1, or drop (a supervised method)

experiments:
  - name: first
    title: Do the unlabelled rows help?
    datasets: [{name}]   # names from above, or from the catalogue
    methods: [SSL-PCT, SSL-RF]   # each is also run without the unlabelled rows, for comparison
    n_labeled: [25, 50, 100]
    repeats: 5
    max_rows: 5000
"""
DATASETS_TEMPLATE = "datasets:\n  - name: {name}\n    path: {path}\n    targets: {targets}"
# A dataset's name becomes part of file names.
MAX_NAME_LENGTH = 60


def init(
    file: Annotated[Path, Argument(metavar="FILE", help="Where to write.")] = Path("study.yaml"),
    data: Annotated[Path | None, Option("--data", metavar="DATA", help=f"{TABLE}.")] = None,
    targets: Annotated[Texts, repeated("--target", "COL", "A column of DATA to predict (default: the last)")] = None,
) -> None:
    """Write a commented config for a study of your own datasets.

    Run it with fewlabel study --configfile FILE.

    Example: fewlabel init --data plants.csv --target species
    """
    if file.exists():
        raise InputError(f"{file} exists already; name another file")

    if data:
        if not data.is_file():
            raise InputError(f"there is no file {data}")
        # JSON is valid YAML, and quotes whatever characters the user's names hold.
        name = json.dumps(_dataset_name(data))
        path = json.dumps(os.path.relpath(data, file.parent), ensure_ascii=False)
        target_list = json.dumps(targets or None, ensure_ascii=False)
        datasets = DATASETS_TEMPLATE.format(name=name, path=path, targets=target_list)
    else:
        name = "breast_cancer"
        example = DATASETS_TEMPLATE.format(name="plants", path="plants.csv", targets="[species]")
        datasets = textwrap.indent(example, "#")

    quoted_file = shlex.quote(str(file))
    file.write_text(TEMPLATE.format(file=quoted_file, datasets=datasets, name=name), encoding="utf-8")
    print(f"Wrote {file}. Edit it, and run: fewlabel study --configfile {quoted_file}")


def _dataset_name(data: Path) -> str:
    """Name a dataset after its file, in the characters that a config's names allow."""
    name = re.sub(r"[^A-Za-z0-9]+", "_", data.stem).strip("_")
    return name[:MAX_NAME_LENGTH] or "mine"
