"""The flags that several commands share. Each field is named as the library's option that it sets."""

import inspect
import shlex
from collections.abc import Callable
from dataclasses import asdict, dataclass, is_dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

TABLE = "A CSV, TSV, Excel, Parquet, ARFF, JSON, RIS, SDF, .smi or .ts file"
FORMATS = ".csv, .tsv, .xlsx or .parquet"
# The options whose flags have other names.
_FLAGS = {"drop": "ignore", "features": "feature", "targets": "target"}


def as_flag(name: str, value: object = None) -> str:
    """An option of the library, as the command line takes it.

    >>> as_flag("not_missing"), as_flag("drop"), as_flag("day_first", False), as_flag("header", False)
    ('--not-missing', '--ignore', '--no-day-first', '--header=0')
    >>> as_flag("find", "red oak")
    "--find 'red oak'"
    """
    flag = _FLAGS.get(name, name.replace("_", "-"))
    if value is False:
        return "--header=0" if name == "header" else f"--no-{flag}"
    if value is None or value is True:
        return f"--{flag}"
    return f"--{flag} {shlex.quote(value)}" if isinstance(value, str) else f"--{flag}={value}"


def repeated(flag: str, metavar: str, meaning: str, **more: Any) -> Any:
    """A flag that may be given several times."""
    return Option(flag, metavar=metavar, help=f"{meaning}; may be repeated.", **more)


Data = Annotated[
    Path, Argument(metavar="DATA", help=f"{TABLE}, with empty targets where unlabelled; or a folder of images.")
]
Out = Annotated[Path, Option(metavar="FILE", help=f"Where to write: {FORMATS}.")]
Seed = Annotated[int, Option(min=0, max=2**32 - 1, metavar="N", help="The same seed gives the same result.")]
Force = Annotated[bool, Option("--force", help="Replace an output even if it was edited.")]
Texts = list[str] | None
_MODEL = "A model on the Hugging Face hub as NAME or NAME@REVISION, its folder"
_EMBEDDING: dict[str, Any] = {"rich_help_panel": "Texts and images"}
_READING: dict[str, Any] = {"rich_help_panel": "Reading the file (most files need none of these)"}


@dataclass
class FileFlags:
    """How to read any table."""

    sheet: Annotated[str | None, Option(metavar="NAME", help="The sheet of a workbook.", **_READING)] = None
    header: Annotated[int | None, Option(min=0, metavar="ROW", help="The row of names; 0 for none.", **_READING)] = None
    separator: Annotated[str | None, Option(metavar="CHAR", help="Between a text file's cells.", **_READING)] = None
    encoding: Annotated[str | None, Option(metavar="NAME", help="If not Unicode, such as gbk.", **_READING)] = None
    missing: Annotated[Texts, repeated("--missing", "TEXT", "Means no value, as ? and NA do", **_READING)] = None
    not_missing: Annotated[Texts, repeated("--not-missing", "TEXT", "Is a value, as NA may be", **_READING)] = None
    match_case: Annotated[bool | None, Option(help="Whether Yes and yes are different values.", **_READING)] = None

    def given(self, **more: Any) -> dict[str, Any]:
        """The library's options, for the flags that were given."""
        spelt = {
            "header": False if self.header == 0 else self.header,
            "separator": "\t" if self.separator in ("tab", r"\t") else self.separator,
        }
        return {name: value for name, value in (asdict(self) | spelt | more).items() if value is not None}


@dataclass
class TableFlags(FileFlags):
    """How to read a table of features and targets."""

    task: Annotated[
        Literal["classification", "regression"] | None,
        Option(help="Whether whole numbers, such as grades 1 to 5, are classes or amounts."),
    ] = None
    drop: Annotated[Texts, repeated("--ignore", "COL", "A column not to learn from")] = None
    id: Annotated[str | None, Option(metavar="COL", help="The column that names the rows.")] = None
    time: Annotated[
        str | None, Option(metavar="COL", help="The column of times: folds are periods, or an --id's rows a series.")
    ] = None
    series: Annotated[
        Texts, repeated("--series", "COLS", "A channel of time series: a column, FIRST..LAST, or all")
    ] = None
    group: Annotated[str | None, Option(metavar="COL", help="Rows with one value here share a fold.")] = None
    coordinates: Annotated[Texts, repeated("--coordinates", "COL", "A column of place, so that folds are areas")] = None
    labels: Annotated[list[Path] | None, repeated("--labels", "FILE", "A file from ask, with labels typed in")] = None
    links: Annotated[Path | None, Option(metavar="FILE", help="Links: two columns of ids, and perhaps weights.")] = None
    key: Annotated[Texts, repeated("--key", "TABLE.COL=TABLE", "A foreign key between linked tables")] = None
    label_separator: Annotated[
        str | None, Option(metavar="TEXT", help="Between a target cell's labels.", **_READING)
    ] = None
    text: Annotated[Texts, repeated("--text", "COL", "A column for a pretrained text model", **_EMBEDDING)] = None
    images: Annotated[Texts, repeated("--images", "COL", "A column of paths of images", **_EMBEDDING)] = None
    image_folder: Annotated[
        Path | None, Option(metavar="FOLDER", help="Where the paths of images start.", **_EMBEDDING)
    ] = None
    text_model: Annotated[str | None, Option(metavar="NAME", help=f"{_MODEL}, or ngrams.", **_EMBEDDING)] = None
    image_model: Annotated[str | None, Option(metavar="NAME", help=f"{_MODEL}, or hog.", **_EMBEDDING)] = None
    nominal: Annotated[Texts, repeated("--nominal", "COL", "A column of categories", **_READING)] = None
    decimal: Annotated[Literal[".", ","] | None, Option(help="The decimal mark.", **_READING)] = None
    day_first: Annotated[bool | None, Option(help="Whether 01/02/2024 is in February.", **_READING)] = None
    censored_as_bound: Annotated[bool, Option("--censored-as-bound", help="Read >10 as 10.", **_READING)] = False


def with_shared_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Let a command take a dataclass of flags as one parameter. Typer sees each field as a parameter of its own."""
    parameters = inspect.signature(command).parameters
    annotations = {name: parameter.annotation for name, parameter in parameters.items()}
    groups = {name: annotations[name] for name in parameters if is_dataclass(parameters[name].annotation)}
    fields = {name: inspect.signature(group).parameters for name, group in groups.items()}

    @wraps(command)
    def gathering(**flags: object) -> None:
        for name, group in groups.items():
            flags[name] = group(**{field: flags.pop(field) for field in fields[name]})
        command(**flags)

    flat = [parameter for name, parameter in parameters.items() if name not in groups]
    for group_fields in fields.values():
        flat += group_fields.values()
    keywords = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in flat]
    gathering.__signature__ = inspect.Signature(keywords)  # type: ignore[attr-defined]
    gathering.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return gathering
