"""/next: next-word suggestions, on a card and as autocomplete."""

from typing import Annotated

from handlers.commands.completion.cards import build_next_card
from handlers.core.cards import Button, Card, CommandInvocation, Form, Input
from handlers.core.command import Option, define_command
from handlers.core.context import Context
from handlers.core.platform import Capability
from models.features import NEXT
from nlp.next.completions import build_draft_queries, rank_completions
from nlp.next.types import NextQuery


async def suggest_completions(context: Context, text: str) -> list[str]:
    """Return complete drafts of any length. An adapter drops those over its platform's limit."""
    results = await context.services.analyzer.analyze_queries(NEXT, build_draft_queries(text))
    return rank_completions(text, results)


async def predict_next_card(context: Context, text: str) -> Card:
    """Return the card of suggestions for the draft `text`."""
    query = NextQuery(text)
    return build_next_card(query, await context.services.analyzer.analyze_query(NEXT, query))


@define_command("next", "Suggest the next word as you type", example="/next text: I could really go for a")
async def show_next_words(
    context: Context, text: Annotated[str, Option("Your message so far", suggest=suggest_completions)] = ""
) -> Card:
    """Show the suggestions as buttons that extend the draft."""
    return await predict_next_card(context, text)


@define_command("next.edit", requires=Capability.FORMS)
async def edit_draft(context: Context, text: str) -> Form:
    """Open the draft in a form."""
    inputs = [Input("text", "Your message so far", text, long=True)]
    return Form("Keep writing", CommandInvocation("next"), inputs)


@define_command("next.done")
async def finish_draft(context: Context, text: str) -> Card:
    """Show the draft without suggestions, to copy or share."""
    resume_button = Button("Keep going", CommandInvocation("next", {"text": text}), replaces=True)
    return Card("Finished text", copy=text, controls=[resume_button], shareable=True)


COMMANDS = (show_next_words, edit_draft, finish_draft)
