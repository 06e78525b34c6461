"""Whatever a card holds, Discord accepts the message and users' text stays text."""

import re

import discord
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from handlers.adapters.discord.custom_ids import CustomIdCodec
from handlers.adapters.discord.markdown import (
    ZERO_WIDTH_SPACE,
    count_utf16_units,
    escape_markdown,
    render_markdown,
)
from handlers.adapters.discord.render import render_cards
from handlers.commands.registry import REGISTRY
from handlers.core.cards import Bar, Button, Card, CommandInvocation, Field, Highlight, Meter
from tests.fakes.discord.rules import find_spec_violation, is_within_limits

fragments = st.text("*_`\\<>@#[]()|~:/.- \n1a😀", max_size=12)
texts = st.builds(lambda fragment, times: fragment * times, fragments, st.sampled_from([1, 30, 600]))
rich_texts = st.lists(texts | st.builds(Highlight, texts, st.sampled_from(["good", "bad"])), max_size=3)
fields = st.builds(Field, texts, rich_texts, st.lists(st.builds(Bar, texts, st.floats(0, 1)), max_size=2))
buttons = st.builds(
    Button, texts.map("x{}".format), texts.map(lambda text: CommandInvocation("next", {"text": text}))
)
cards = st.builds(
    Card,
    title=texts.map("x{}".format),
    text=rich_texts,
    meter=st.builds(Meter, st.floats(0, 1), texts),
    quote=rich_texts,
    legend=texts,
    fields=st.builds(
        lambda entries, times: entries * times, st.lists(fields, max_size=2), st.sampled_from([1, 15])
    ),
    copy=texts,
    footer=texts,
    controls=st.lists(buttons, max_size=4),
    shareable=st.booleans(),
)


@settings(max_examples=25)
@given(st.lists(cards, min_size=1, max_size=3))
async def test_any_cards_render_to_a_valid_message(cards):
    rendered = render_cards(cards, CustomIdCodec(REGISTRY), offer_share=True)
    body = {"embeds": [embed.to_dict() for embed in rendered.embeds]}
    body["components"] = rendered.view.to_components() if rendered.view else []
    assert is_within_limits(body)
    assert find_spec_violation("POST", "/channels/1/messages", body) is None


@given(fragments)
def test_escaping_adds_only_backslashes_and_leaves_nothing_active(text):
    escaped = escape_markdown(text)
    assert re.sub(r"\\(.)", r"\1", escaped) == text
    assert not re.search(r"[*_`<\[|~]|://|^\s*[>#-]", re.sub(r"\\.", "x", escaped), re.MULTILINE)


@given(rich_texts, st.integers(2, 200))
def test_truncation_leaves_no_emphasis_or_escape_open(parts, limit):
    truncated = render_markdown(parts, limit)
    unescaped = re.sub(r"\\[^\w\s…]|\\_", "", truncated)
    assert count_utf16_units(truncated) <= limit
    assert "\\" not in unescaped
    assert unescaped.count("*") % 4 == unescaped.count("_") % 4 == 0


def test_highlight_delimiters_exclude_whitespace():
    written = render_markdown([Highlight(" so good ", "good"), Highlight("bad\nnews", "bad")], 100)
    assert written.replace(ZERO_WIDTH_SPACE, "") == "**so good** __bad__\n__news__"


@pytest.mark.parametrize("text", ["a ``` b", "word " * 250, "word " * 1200], ids=len)
async def test_copy_text_too_long_for_a_code_block_is_attached(text):
    (file,) = render_cards([Card("Draft", copy=text)], CustomIdCodec(REGISTRY)).to_send_arguments()["files"]
    assert isinstance(file, discord.File)
    assert file.fp.read().decode() == text
