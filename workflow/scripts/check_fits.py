"""Fail if anything failed."""

from pathlib import Path

from fewlabel.study.step import step

with step(snakemake.log[0]):
    from fewlabel.core.errors import InputError

    page = Path(snakemake.input.page)
    if problems := Path(snakemake.input.problems).read_text(encoding="utf-8"):
        raise InputError(f"{page} holds all other results, and {page.parent / 'logs'} the tracebacks of:\n{problems}")
    Path(snakemake.output[0]).write_text("No fit failed.\n")
    print(f"The report is {page}")
