"""Creates and revokes the secret link to a server's board."""

from handlers.commands.food.access import require_server
from handlers.core.cards import Button, Card, CommandInvocation, Field, Link
from handlers.core.command import Access, define_command
from handlers.core.context import Context

_LOCAL_URL_NOTE = "This address works only on the bot's own machine until its host sets PIZZABOT_PUBLIC_URL."


@define_command(
    "food publish",
    "Get a secret link to the board as a web page",
    example="/food publish",
    access=Access.MANAGER,
)
async def publish_board(context: Context) -> Card:
    """Return the secret link to the board, creating it if there is none."""
    server, settings = require_server(context), context.services.settings
    token = await context.services.board.publish_board(server.id, server.name)
    page_url = f"{context.runtime.base_url}/board/{token}"
    return Card(
        "The board is published",
        "Anyone with this link sees the events from channels that every member can read, and no others.",
        "good",
        fields=[
            Field("Web page", [Link("Open the board", page_url)]),
            Field(
                "Calendar feed",
                [Link("Subscribe to this link in a calendar app", f"{page_url}/calendar.ics")],
            ),
        ],
        copy=page_url,
        controls=[Button("Revoke the link", CommandInvocation("food unpublish"), replaces=True, tone="bad")],
        footer="" if settings.public_url else _LOCAL_URL_NOTE,
    )


@define_command(
    "food unpublish", "Revoke the link to the board", example="/food unpublish", access=Access.MANAGER
)
async def unpublish_board(context: Context) -> Card:
    """Revoke the link."""
    was_published = await context.services.board.unpublish_board(require_server(context).id)
    return Card(
        "The board is unpublished",
        "Its link and calendar feed have stopped working."
        if was_published
        else "There was no link to revoke.",
        controls=[Button("Make a new link", CommandInvocation("food publish"), replaces=True)],
    )


COMMANDS = (publish_board, unpublish_board)
