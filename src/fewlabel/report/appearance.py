"""The `figures` key of a config, which fits a study's figures to a paper."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field

from fewlabel.core.errors import InputError, nearest
from fewlabel.core.settings import Settings

STYLE_FILE_ENDING = ".mplstyle"


class FigureSettings(Settings):
    """The width, font, formats and Matplotlib style of all figures. A key that is set overrules the style."""

    # In inches.
    width: float | None = Field(default=None, ge=3, le=20)
    # An installed font, or a generic family such as `serif`.
    font: str | None = None
    # In points.
    font_size: float | None = Field(default=None, ge=4, le=24)
    # The formats that are written beside PNG, which the report page needs.
    formats: tuple[Literal["pdf", "svg", "png"], ...] = ("pdf",)
    # The name of a Matplotlib style, or the path of a style file.
    style: str | None = None

    def located(self, config_folder: Path) -> Self:
        """Check that the style and the font exist, and copy the settings with the full path of a style file."""
        if self.font:
            _check_font(self.font)
        if not self.style:
            return self
        if not self.style.endswith(STYLE_FILE_ENDING):
            _check_style_name(self.style)
            return self

        for folder in (config_folder, Path.cwd()):
            if (folder / self.style).is_file():
                return self.model_copy(update={"style": str(folder / self.style)})
        raise InputError(f"figures: style: {self.style} is neither beside the config nor in the working folder")

    @property
    def style_files(self) -> list[str]:
        """The style's file, if it is one, so that a change of it draws the figures again."""
        return [self.style] if self.style and self.style.endswith(STYLE_FILE_ENDING) else []

    def styles(self) -> list[Any]:
        """What Matplotlib is to apply over the report's own style, in rising order of precedence."""
        overrides: dict[str, object] = {}
        if self.width:
            overrides["figure.figsize"] = (self.width, 0.6 * self.width)  # The height counts only in a user's own view.
        if self.font:
            overrides["font.family"] = self.font
        if self.font_size:
            overrides["font.size"] = self.font_size
        return [self.style or {}, overrides]


def _check_font(font: str) -> None:
    """Refuse a font that is not installed, since Matplotlib would take another in its place."""
    from matplotlib import font_manager  # It is slow to import, and most configs name no font.

    known = {*font_manager.get_font_names(), *font_manager.font_family_aliases}
    if font.casefold() not in {name.casefold() for name in known}:
        raise InputError(f"figures: {nearest('font', font, known)}")


def _check_style_name(name: str) -> None:
    """Refuse a name that is no style of Matplotlib's."""
    from matplotlib import style  # It is slow to import, and most configs name no style.

    known = ["default", *style.available]
    if name not in known:
        raise InputError(f"figures: {nearest('style', name, known)}")
