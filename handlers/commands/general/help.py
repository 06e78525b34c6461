"""/help."""

from handlers.core.cards import Card, Field, Highlight, Text, join_lines
from handlers.core.command import Access, Command, define_command
from handlers.core.context import Context
from handlers.core.dispatch import list_available_commands


@define_command("help", "List what I can do, with examples", example="/help")
async def show_help(context: Context) -> Card:
    """List the commands that work here. Operator commands are shown only to operators."""
    commands = [
        command
        for command in await list_available_commands(context)
        if command.access is not Access.OPERATOR or context.user.is_operator
    ]
    fields = [_describe_command(command) for command in commands if command.access is Access.EVERYONE]
    # One field per role keeps the card within every platform's limit on fields.
    for access, title in ((Access.MANAGER, "For managers"), (Access.OPERATOR, "For operators")):
        rows: list[Text] = [
            [Highlight(f"/{command.name}"), f": {command.description}"]
            for command in commands
            if command.access is access
        ]
        if rows:
            fields.append(Field(title, join_lines(rows)))
    return Card("What Pizzabot can do", "Answers are private until you share them.", fields=fields)


def _describe_command(command: Command) -> Field:
    return Field(f"/{command.name}", join_lines([command.description, ["Try: ", Highlight(command.example)]]))


COMMANDS = (show_help,)
