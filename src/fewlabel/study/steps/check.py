"""Fail if a fit or a view failed."""

from pathlib import Path

from fewlabel.core.errors import InputError


def run(page: str, failures: str, receipt: str) -> None:
    """The receipt is the last file of a study."""
    if listed := Path(failures).read_text(encoding="utf-8"):
        logs = Path(page).with_name("logs")
        raise InputError(
            f"{page} holds all other results, and {logs} the tracebacks of:\n{listed}\n"
            "A job runs again when its method or config changes. If the cause lay elsewhere, such as in too little "
            f"memory, delete its file in {Path(page).with_name('work') / 'fits'}."
        )
    Path(receipt).write_text("No fit failed.\n")
    print(f"The report is {page}")
