"""Linked tables: a folder, an SQLite file, or one named file for each table."""

from typing import Self

from pydantic import Field, model_validator

from fewlabel.core.types.table import Table
from fewlabel.data import linked
from fewlabel.data.files import File

TASKS = linked.TASKS


class Options(linked.DatabaseOptions):
    """Either a `path`, or `tables` by name. The `target` is written table.column."""

    target: str
    path: File | None = None
    tables: dict[str, File] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _name_all_files(self) -> Self:
        """Check that the tables have one origin, and replace a folder by the files in it."""
        if bool(self.path) == bool(self.tables) or (self.path and not self.path.local):
            raise ValueError("a database needs either `tables`, or the `path` of a local folder or SQLite file")
        if self.path and self.path.local and self.path.local.is_dir():
            # A study is rerun when a file changes, which a folder does not show.
            return self.model_copy(update={"path": None, "tables": linked.files_of(self.path.local)})
        return self


def load(options: Options, task: str | None) -> Table:
    """Read the database, with the rows of the target's table as `X`."""
    if options.path and options.path.local:
        database = linked.from_sqlite(options.path.local, options)
    else:
        database = linked.from_files(options.tables, options)
    return linked.to_examples(database, options.target, task)
