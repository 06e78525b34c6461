"""Extracts the visible text of HTML: saved pages, mail bodies and calendar descriptions."""

import io
import re
from collections.abc import Iterator

from common.errors import UserError
from common.files.rows import ReadOptions, Row
from common.files.source import read_document

_HIDDEN_XPATH = "//head | //nav | //noscript | //template | //*[@hidden]"
_CHAT_EXPORT_MARKER = re.compile(r'class="?chatlog__message|<div class="message default clearfix')


def read_page(text: io.TextIOWrapper, options: ReadOptions) -> Iterator[Row]:
    """Yield the visible text of a page as one row."""
    html = read_document(text)
    if _CHAT_EXPORT_MARKER.search(html):  # As one text, its timestamps would be read as event times.
        raise UserError("The file is a chat export in HTML format. Export the chat as JSON instead.")
    yield Row(1, {"text": extract_visible_text(html)})


def extract_visible_text(html: str, excluded_xpath: str | None = None) -> str:
    """Return the text of `html`, without hidden elements and those that match `excluded_xpath`."""
    import html_text  # start-up boundary: lxml

    page = html_text.parse_html(html)
    for element in page.xpath(f"{_HIDDEN_XPATH} | {excluded_xpath}" if excluded_xpath else _HIDDEN_XPATH):
        if element.getparent() is not None:
            element.drop_tree()
    return str(html_text.extract_text(page))
