"""Renders a template that extends `page.html`."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

_TEMPLATE_DIRECTORY = Path(__file__).parent / "templates"


def render_page(template: Path, **values: Any) -> str:
    """Render `template` with `values`, all of which are HTML-escaped."""
    environment = Environment(
        loader=FileSystemLoader([template.parent, _TEMPLATE_DIRECTORY]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["thousands"] = "{:,.0f}".format
    environment.filters["percent"] = lambda fraction, digits=0: f"{fraction:.{digits}%}"
    return environment.get_template(template.name).render(values)
