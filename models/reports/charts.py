"""Renders charts as inline SVG that inherits the page's font and text color, in light and dark mode."""

import io
import re
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING

from markupsafe import Markup

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# The Okabe-Ito palette, which is distinguishable with color vision deficiency.
PALETTE = ("#d55e00", "#1f8fd6", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
BAD, GOOD = PALETTE[:2]
MUTED = "#8b919b"
_TEXT_COLOR = "#010203"  # replaced by `currentColor`, which matplotlib cannot emit
_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "pizzabot",  # deterministic output
    "text.parse_math": False,  # Labels are user text: "$5 or $6" is not a formula.
    "text.color": _TEXT_COLOR,
    "axes.labelcolor": _TEXT_COLOR,
    "axes.edgecolor": MUTED,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.labelcolor": _TEXT_COLOR,
    "ytick.labelcolor": _TEXT_COLOR,
    "legend.frameon": False,
    "font.size": 10,
}
_GROUP_ID = re.compile(r'(?<=<g) id="[\w.]+"')  # repeated across charts, but ids must be unique


def render_inline_chart(
    draw: Callable[[Axes], None], description: str, width: float = 5.2, height: float = 3.4
) -> Markup:
    """Return the SVG that `draw` plots. `description` is its alternative text; the size is in inches."""
    import matplotlib  # start-up boundary
    from matplotlib.figure import Figure
    from matplotlib.rcsetup import cycler

    svg_buffer = io.StringIO()
    style = {**_STYLE, "axes.prop_cycle": cycler(color=PALETTE)}
    with matplotlib.rc_context(style), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing from font")  # The browser renders the text.
        figure = Figure(figsize=(width, height), layout="constrained")
        draw(figure.add_subplot())
        no_metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        figure.savefig(svg_buffer, format="svg", transparent=True, metadata=no_metadata)
    svg = svg_buffer.getvalue().partition("<svg")[2].replace(f": {_TEXT_COLOR}", ": currentColor")
    return Markup('<svg class="chart" role="img" aria-label="{}"{}').format(
        description,
        Markup(_GROUP_ID.sub("", svg)),  # matplotlib has escaped the labels
    )
