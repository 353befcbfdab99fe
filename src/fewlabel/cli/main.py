"""Run a command, and turn a user's mistake into one line."""

import io
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from fewlabel.cli.arguments import in_flags, make_parser
from fewlabel.core.errors import InputError


def main(arguments: Sequence[str] | None = None) -> int:
    """Return the exit status. A command's module is imported only when it runs, so that `--help` is quick."""
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        if arguments[:1] == ["study"] and arguments[1:] not in (["-h"], ["--help"]):
            return import_module("fewlabel.cli.study").run_snakemake(arguments[1:])
        args = make_parser().parse_args(arguments)
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: print(f"Note: {in_flags(str(message))}.")
            import_module(f"fewlabel.cli.{args.command}").run(args)
    except InputError as error:
        return _fail(in_flags(str(error)))
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except KeyboardInterrupt:
        return 130
    return 0


def _fail(message: str) -> int:
    print("Error:", *message.splitlines(), file=sys.stderr)
    return 1
