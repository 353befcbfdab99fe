"""Fail if a fit or a view failed."""

from pathlib import Path

from fewlabel.core.errors import InputError


def run(page: str, failures: str, receipt: str) -> None:
    """Raise an error that lists the `failures`, or else write the `receipt`, which is the last file of a study."""
    failure_list = Path(failures).read_text(encoding="utf-8")
    if failure_list:
        results = Path(page).parent
        raise InputError(
            f"These failed, and {results / 'logs'} holds their tracebacks. A job runs again when its method or config "
            f"changes, or its file in {results / 'work' / 'fits'} is deleted.\n{failure_list}"
        )
    Path(receipt).write_text("No fit failed.\n")
