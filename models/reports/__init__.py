"""Self-contained HTML pages: one stylesheet, inline charts, no scripts and no external resources."""

from models.reports.charts import BAD, GOOD, MUTED, PALETTE, render_inline_chart
from models.reports.page import render_page

__all__ = ["BAD", "GOOD", "MUTED", "PALETTE", "render_inline_chart", "render_page"]
