"""/pizza: a request's odds, and the form that edits the request."""

import re
from dataclasses import replace
from typing import Annotated

from handlers.commands.odds.cards import build_odds_card, serialize_odds
from handlers.core.analysis import Analysis
from handlers.core.cards import Button, Card, CommandInvocation, Form, Input
from handlers.core.command import Option, define_command
from handlers.core.context import Context
from handlers.core.platform import Capability
from models.features import ODDS
from models.odds.queries import parse_odds_query

_DETAIL_HINT = "Leave blank if you don't know"
_INPUTS = (
    Input("title", "Title", hint="Broke until Friday, would love a pizza", max_length=300),
    Input("text", "Your request", hint="Who you are and why you ask", long=True),
    Input("account_age_days", "Account age in days", hint=_DETAIL_HINT, max_length=12),
    Input("karma", "Karma", hint=_DETAIL_HINT, max_length=12),
    Input(
        "forum_activity",
        "Earlier posts and comments on the forum",
        hint=_DETAIL_HINT,
        max_length=12,
    ),
)

# The model classifies only a text that matches the first two patterns and not the third.
_PIZZA_MENTION = re.compile(r"\b(?:pizzas?|pies?|slices?|za)\b|🍕|\[req", re.IGNORECASE)
_REQUEST_CUE = re.compile(
    r"\b(?:please|pl[sz]|(?:any|some)(?:one|body)|need|would|could|i['’]d|can i|spare|send|help|broke|hungry"
    r"|starving|craving|appreciated?|grateful|forward|req(?:uest\w*)?|asking|hoping)\b",
    re.IGNORECASE,
)
_ANNOUNCEMENT = re.compile(
    r"(?<!\ba )\bfree (?:\w+ )?(?:pizza|food|slice)|\bgiving away|\[offer", re.IGNORECASE
)

PreviousProbability = Annotated[float | None, Option("The odds before the edit", minimum=0, maximum=1)]

ANALYSIS = Analysis(ODDS, parse_odds_query, serialize_odds, build_odds_card)


@define_command(
    "pizza",
    "Rate a pizza request's odds, and see what would raise them",
    example="/pizza text: Broke until Friday and down to plain rice. A pizza would make my week!",
)
async def show_odds(
    context: Context,
    text: Annotated[str, Option("Your request. Leave it out to write it in a form")] = "",
    title: Annotated[str, Option("Its title")] = "",
    account_age_days: Annotated[int | None, Option("Your account's age in days", minimum=0)] = None,
    karma: Annotated[int | None, Option("Your karma")] = None,
    forum_activity: Annotated[
        int | None, Option("Your earlier posts and comments on the forum", minimum=0)
    ] = None,
) -> Card | Form:
    """Score the request, or open the form if `text` is blank."""
    details = {"account_age_days": account_age_days, "karma": karma, "forum_activity": forum_activity}
    draft = {"title": title, "text": text} | {
        name: str(value) for name, value in details.items() if value is not None
    }
    return await _score_draft(context, draft) if text.strip() else _build_form(draft)


@define_command("pizza.edit", requires=Capability.FORMS)
async def edit_request(context: Context, draft: dict[str, str], before: PreviousProbability = None) -> Form:
    """Open the form with the fields of `draft`."""
    return _build_form(draft, before)


@define_command("pizza.rate")
async def submit_request(
    context: Context,
    title: str = "",
    text: str = "",
    account_age_days: str = "",  # Form fields are strings, and may contain separators: "1,200".
    karma: str = "",
    forum_activity: str = "",
    before: PreviousProbability = None,
) -> Card:
    """Score the submitted form."""
    details = {"account_age_days": account_age_days, "karma": karma, "forum_activity": forum_activity}
    return await _score_draft(context, {"title": title, "text": text, **details}, before)


async def build_request_card(context: Context, text: str) -> Card | None:
    """Return the odds card if `text` is a pizza request and /pizza is enabled. Most texts run no model."""
    if not (_PIZZA_MENTION.search(text) and _REQUEST_CUE.search(text)) or _ANNOUNCEMENT.search(text):
        return None
    if show_odds.group_name in (await context.get_server_settings()).disabled_commands:
        return None
    card = await _score_draft(context, {"text": text})
    return card if card.meter else None


async def _score_draft(context: Context, draft: dict[str, str], before: float | None = None) -> Card:
    query = parse_odds_query(draft)
    odds = await context.services.analyzer.analyze_query(ODDS, query)
    edit_invocation = CommandInvocation(
        "pizza.edit", {"draft": draft, "before": None if odds.warnings else odds.probability}
    )
    return replace(
        build_odds_card(query, odds, before), controls=[Button("Edit", edit_invocation, replaces=True)]
    )


def _build_form(draft: dict[str, str], before: float | None = None) -> Form:
    inputs = [_fill_input(form_input, draft.get(form_input.name, "")) for form_input in _INPUTS]
    return Form("Your pizza request", CommandInvocation("pizza.rate", {"before": before}), inputs, live=True)


def _fill_input(form_input: Input, value: str) -> Input:
    """Truncate if necessary: a command option can be longer than a form field."""
    if len(value) <= form_input.max_length:
        return replace(form_input, value=value)
    return replace(form_input, value=value[: form_input.max_length], label=f"{form_input.label} (cut to fit)")


COMMANDS = (show_odds, edit_request, submit_request)
