"""Run a command, and turn a user's mistake into one line.

A command imports the library only when it runs, so that `--help` is quick.
"""

import io
import sys
import warnings
from collections.abc import Sequence
from importlib.metadata import version
from typing import Annotated

import typer

from fewlabel.cli.ask import ask
from fewlabel.cli.combine import combine
from fewlabel.cli.console import as_note
from fewlabel.cli.fill import fill
from fewlabel.cli.flags import as_flag, with_shared_flags
from fewlabel.cli.init import init
from fewlabel.cli.listing import list_names
from fewlabel.cli.study import run_snakemake
from fewlabel.core.errors import OPTION_STYLE, InputError

_HELP = ["-h", "--help"]

app = typer.Typer(add_completion=False, rich_markup_mode="markdown", context_settings={"help_option_names": _HELP})


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"fewlabel {version('fewlabel')}")
        raise typer.Exit


@app.callback()
def fewlabel(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Learn from a table in which few rows have a label."""


def study() -> None:
    """Run a study in this folder, with Snakemake's arguments.

    Without --configfile it is the default study. The shipped configs are quick and papers.
    --only NAME runs one experiment.

    Example: fewlabel study --cores 8 --configfile quick
    """


for command in (fill, ask, combine, study, init):
    app.command()(with_shared_flags(command))
app.command("list")(list_names)


def main(arguments: Sequence[str] | None = None) -> int:
    """Return the exit status."""
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    style = OPTION_STYLE.set(as_flag)
    try:
        if arguments[:1] == ["study"] and " ".join(arguments[1:]) not in _HELP:  # The arguments are Snakemake's.
            return run_snakemake(arguments[1:])
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: print(as_note(message))
            return typer.main.get_command(app).main(arguments, "fewlabel", standalone_mode=False) or 0
    except typer.TyperException as error:
        return _fail(f"{error.format_message()} See --help.", error.exit_code)
    except InputError as error:
        return _fail(str(error))
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except KeyboardInterrupt:
        return 130
    finally:
        OPTION_STYLE.reset(style)


def _fail(message: str, status: int = 1) -> int:
    print("Error:", *message.splitlines(), file=sys.stderr)
    return status
