"""Fail if a fit or a view failed."""

from pathlib import Path

from fewlabel.core.errors import InputError


def run(page: str, failures: str, receipt: str) -> None:
    """The receipt is the last file of a study."""
    if listed := Path(failures).read_text(encoding="utf-8"):
        logs = Path(page).with_name("logs")
        raise InputError(
            f"These failed, and {logs} holds their tracebacks. A job runs again when its method or config changes, or "
            f"its file in {logs.with_name('work') / 'fits'} is deleted.\n{listed}"
        )
    Path(receipt).write_text("No fit failed.\n")
