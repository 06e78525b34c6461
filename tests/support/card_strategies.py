"""Hypothesis strategies for cards of extreme sizes and awkward text."""

from datetime import UTC, datetime

from hypothesis import strategies as st

from handlers.core import cards

_FRAGMENTS = [
    "@alice",
    "@",
    "bob",
    "<!channel>",
    "<@U123>",
    " ",
    "\n",
    "😀",
    "&amp;",
    "*x*",
    "/food list",
    "```",
    "é",
]
texts = st.builds(
    lambda fragments, count: "".join(fragments) * count,
    st.lists(st.sampled_from(_FRAGMENTS), max_size=5),
    st.sampled_from([1, 1, 30, 300]),
)
_elements = st.one_of(
    texts,
    st.builds(cards.Highlight, texts, st.sampled_from(["good", "bad"])),
    st.builds(cards.Link, texts, st.just("https://example.com/")),
    st.just(cards.Time(datetime(2030, 1, 1, tzinfo=UTC))),
)


def repeat_items(items, counts):
    return st.builds(
        lambda values, count: values * count, st.lists(items, max_size=3), st.sampled_from(counts)
    )


_rich_texts = repeat_items(_elements, [1, 1, 40])
_calls = st.builds(lambda text: cards.CommandInvocation("next", {"text": text}), texts)
_fields = st.builds(
    cards.Field, texts, texts, st.lists(st.builds(cards.Bar, texts, st.floats(0, 1)), max_size=2)
)
card_lists = st.lists(
    st.builds(
        cards.Card,
        title=texts,
        text=_rich_texts,
        meter=st.none() | st.builds(cards.Meter, st.floats(0, 1), texts),
        quote=_rich_texts,
        fields=repeat_items(_fields, [1, 20]),
        copy=texts,
        footer=texts,
        controls=repeat_items(st.builds(cards.Button, texts, _calls), [1, 40]),
    ).filter(lambda card: card.title.strip()),
    min_size=1,
    max_size=3,
)
