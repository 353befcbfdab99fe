"""What a user may say about how cells are written."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, ConfigDict, Field, PositiveInt

from fewlabel.core.settings import Settings

# One text, or a list of them.
Texts = Annotated[list[str], BeforeValidator(lambda given: [given] if isinstance(given, str | int) else given)]


class CellOptions(Settings):
    """How to get from cells to values. A frame is always read with the defaults."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    missing: Texts = Field(default_factory=list)
    not_missing: Texts = Field(default_factory=list)
    decimal: Literal[".", ","] | None = None
    day_first: bool | None = None
    censored_as_bound: bool = False
    match_case: bool | None = None
    label_separator: Annotated[str, Field(min_length=1)] | None = None
    levels: list[PositiveInt] = Field(default_factory=list)

    def markers(self, usual: frozenset[str]) -> frozenset[str]:
        """The texts that stand for no value, in lower case: the `usual` ones, as the user has amended them."""
        added = {text.strip().lower() for text in self.missing}
        removed = {text.strip().lower() for text in self.not_missing}
        return (usual | added) - (removed - {""})
