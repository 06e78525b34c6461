"""Renders the charts on cards in one style."""

import asyncio
import io
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TYPE_CHECKING

from handlers.core.cards import File, Style
from services.runtime import lower_thread_priority

if TYPE_CHECKING:
    from matplotlib.axes import Axes

COLORS: dict[Style, str] = {"plain": "#e8703a", "good": "#3ba272", "bad": "#e5534b", "warning": "#d9a21b"}
MUTED = "#9aa0aa"
_DARK_COLORS, _LIGHT_COLORS = ("#2b2d31", "#e3e5e8"), ("#ffffff", "#211d19")  # background, foreground
_STYLE = {
    "axes.edgecolor": MUTED,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "text.parse_math": False,  # labels come from users, and "$5 or $6" is not a formula
    "legend.frameon": False,
    "font.size": 11,
}
# One thread, because matplotlib's rcParams are global.
_executor = ThreadPoolExecutor(1, "charts", lower_thread_priority)

renders_light_charts = ContextVar("renders_light_charts", default=False)
"""Set by an adapter whose client chooses between a dark and a light theme."""


@dataclass(frozen=True)
class Chart(File):
    """A PNG with a dark background. `light_content` is the light one, if `renders_light_charts` is set."""

    light_content: bytes | None = None


async def render_chart(draw: Callable[[Axes], None], description: str, height: float = 3.0) -> Chart:
    """Call `draw` on a worker thread, once per theme, and return the chart. `height` is in inches."""

    async def render_theme(background: str, foreground: str) -> bytes:
        return await asyncio.wrap_future(_executor.submit(_render_png, draw, height, background, foreground))

    light_content = await render_theme(*_LIGHT_COLORS) if renders_light_charts.get() else None
    return Chart("chart.png", await render_theme(*_DARK_COLORS), description, light_content)


def _render_png(draw: Callable[[Axes], None], height: float, background: str, foreground: str) -> bytes:
    import matplotlib  # start-up boundary
    from matplotlib.figure import Figure

    # The warning quotes the character, and users' text must not be logged.
    warnings.filterwarnings("ignore", "Glyph .* missing from font")
    colors = dict.fromkeys(("figure.facecolor", "axes.facecolor"), background)
    colors |= dict.fromkeys(("axes.labelcolor", "text.color", "xtick.color", "ytick.color"), foreground)
    buffer = io.BytesIO()
    with matplotlib.rc_context(_STYLE | colors):  # type: ignore[arg-type]
        figure = Figure(figsize=(6.4, height), dpi=130, layout="constrained")
        draw(figure.add_subplot())
        figure.savefig(buffer, format="png")
    return buffer.getvalue()
