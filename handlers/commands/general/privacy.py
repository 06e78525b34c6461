"""/privacy: states what is stored, and deletes a user's data."""

from handlers.core.cards import Button, Card, CommandInvocation, Field
from handlers.core.command import define_command
from handlers.core.context import Context
from handlers.core.message_buffer import RETENTION_HOURS
from handlers.core.platform import Capability

_BUFFER_FIELD = Field(
    "Where an admin has enabled history",
    f"The group's messages with their authors' names, in memory only, for {RETENTION_HOURS} hours.",
)


@define_command("privacy", "See what I keep, and delete what is yours", example="/privacy")
async def show_privacy(context: Context) -> Card:
    """Summarize the privacy policy."""
    cache_minutes = max(1, round(context.services.settings.cache_seconds / 60))
    return Card(
        "What I keep",
        "I don't store or log what you write, train on it, score people, or send text to anyone else.",
        fields=[
            Field(
                "About you",
                "Free food that you posted (its name, time, place, food and link) and reminders that you "
                "asked for, until the event is over. Your food subscriptions with their filters, until you "
                "unsubscribe. That you opted out of completions, until you opt back in.",
            ),
            Field(
                "For a short while",
                f"Scores and suggestions, without your name or text, for {cache_minutes:,} minutes. A text "
                "that a button needs, such as Edit, in memory for an hour.",
            ),
            Field("About a server", "Its settings and its board, until I am removed from it."),
            *([_BUFFER_FIELD] if context.supports_capability(Capability.MESSAGE_BUFFER) else []),
        ],
        controls=[Button("Delete my data", CommandInvocation("privacy.ask"), replaces=True, tone="bad")],
    )


@define_command("privacy.ask")
async def confirm_deletion(context: Context) -> Card:
    """Ask for confirmation before `delete_user_data`."""
    return Card(
        "Delete your data?",
        "This removes your listings and their server events, reminders, subscriptions and opt-outs in "
        "every server. It can't be undone.",
        tone="warning",
        controls=[
            Button("Delete", CommandInvocation("privacy.delete"), replaces=True, tone="bad"),
            Button("Keep it", CommandInvocation("privacy"), replaces=True),
        ],
    )


@define_command("privacy.delete")
async def delete_user_data(context: Context) -> Card:
    """Delete everything that is stored or buffered about the invoking user."""
    context.runtime.message_buffer.delete_user_messages(context.user.id)
    await context.services.delete_user_data(context.user.id)
    return Card("Your data is deleted", "Nothing that I store is linked to you now.", tone="good")


COMMANDS = (show_privacy, confirm_deletion, delete_user_data)
