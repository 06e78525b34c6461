from html.parser import HTMLParser

import pytest

from models.reports import render_inline_chart, render_page

MARKUP = '"><script>alert(1)</script> $5 or $6'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.texts = [], [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.texts.append(data)


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    template = tmp_path_factory.mktemp("templates") / "example.html"
    template.write_text(
        '{% extends "page.html" %}{% from "parts.html" import figure %}'
        "{% block title %}{{ name }}{% endblock %}"
        "{% block content %}{{ figure(chart, name) }}{% endblock %}"
    )
    chart = render_inline_chart(lambda axes: axes.barh([MARKUP], [1]), MARKUP)
    return Page(render_page(template, name=MARKUP, chart=chart))


def test_render_page_escapes_user_text(page):
    assert "script" not in page.tags
    assert page.texts.count(MARKUP) == 4  # title, heading, caption and the chart's label
    assert ("aria-label", MARKUP) in page.attributes


def test_render_page_references_no_external_resource(page):
    links = [value for name, value in page.attributes if name.endswith(("href", "src"))]
    assert {"svg", "style"} <= set(page.tags)
    assert links
    assert all(link.startswith("#") for link in links)
