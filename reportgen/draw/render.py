"""Runs a drawing function by name, so that the page orders figures without loading matplotlib."""

import io
import warnings
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reportgen.draw.fonts import embedded_font, give_graphviz_the_fonts
from reportgen.draw.svg import Svg, tidy

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_UNDATED: dict[str, dict[str, Any]] = {
    "svg": {"Date": None, "Creator": None, "Format": None, "Type": None},
    "pdf": {"CreationDate": None},
    "png": {},
}


def drawer(name: str) -> Any:
    """`charts.curves` is the function `curves` of `reportgen.draw.charts`."""
    module, _, function = name.partition(".")
    return getattr(import_module(f"reportgen.draw.{module}"), function)


def is_diagram(name: str) -> bool:
    return name.startswith("tree.")


def prepare_painter(scratch: Path) -> None:
    """Load matplotlib and its fonts while the first models are still being fitted."""
    import matplotlib

    from reportgen.draw.canvas import chart, style

    give_graphviz_the_fonts(scratch)
    import_module("reportgen.draw.plane")
    matplotlib.rcParams.update(style())  # this process draws nothing else
    chart()[0].savefig(io.BytesIO(), format="svg")


def make_figure(name: str, arguments: tuple[Any, ...]) -> "Figure":
    """In the user's own process, whose settings are left as they are."""
    import matplotlib

    from reportgen.draw.canvas import style

    with matplotlib.rc_context(style()):
        figure: Figure = drawer(name)(*arguments)
    return figure


def for_page(_worker: object, name: str, arguments: tuple[Any, ...]) -> Svg:
    return tidy(_rendered(name, arguments, "svg", in_page=True))


def for_file(_worker: object, name: str, arguments: tuple[Any, ...], file_format: str) -> bytes:
    return _rendered(name, arguments, file_format, in_page=False)


def font_for_page(_worker: object, characters: str) -> str:
    return embedded_font(characters)


def _rendered(name: str, arguments: tuple[Any, ...], file_format: str, in_page: bool) -> bytes:
    if is_diagram(name):
        return bytes(drawer("tree.laid_out")(drawer(name)(*arguments), file_format))
    import matplotlib

    matplotlib.rcParams["svg.fonttype"] = "none" if in_page else "path"
    file = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # a glyph that no font here has is for the browser to find
        figure = drawer(name)(*arguments)
        if in_page:
            figure.patch.set_visible(False)
        figure.savefig(file, format=file_format, dpi=200, metadata=_UNDATED[file_format])
    return file.getvalue()
