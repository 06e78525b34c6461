"""The list of everything that the adapters offer."""

from handlers.commands.admin import retraining, status
from handlers.commands.catchup import commands as catchup
from handlers.commands.completion import analysis as completion_analysis
from handlers.commands.completion import commands as completion
from handlers.commands.completion import listener as completion_listener
from handlers.commands.food import (
    actions,
    browse,
    channel_boards,
    check,
    manual_entry,
    publishing,
    reminders,
    scheduled_events,
    subscriptions,
)
from handlers.commands.food import analysis as food_analysis
from handlers.commands.food import listener as food_listener
from handlers.commands.food import tasks as food_tasks
from handlers.commands.general import help as help_command
from handlers.commands.general import message_history, message_menu, privacy, settings, watched_channels
from handlers.commands.mood import commands as mood
from handlers.commands.odds import commands as odds
from handlers.commands.sentiment import commands as sentiment
from handlers.commands.topics import commands as topics
from handlers.commands.trending import commands as trending
from handlers.core.registry import Registry

REGISTRY = Registry(
    commands=(
        *odds.COMMANDS,
        *sentiment.COMMANDS,
        *mood.COMMANDS,
        *topics.COMMANDS,
        *trending.COMMANDS,
        *catchup.COMMANDS,
        *completion.COMMANDS,
        *completion_listener.COMMANDS,
        *check.COMMANDS,
        *browse.COMMANDS,
        *actions.COMMANDS,
        *reminders.COMMANDS,
        *scheduled_events.COMMANDS,
        *manual_entry.COMMANDS,
        *subscriptions.COMMANDS,
        *channel_boards.COMMANDS,
        *publishing.COMMANDS,
        *food_listener.COMMANDS,
        *message_menu.COMMANDS,
        *help_command.COMMANDS,
        *privacy.COMMANDS,
        *settings.COMMANDS,
        *watched_channels.COMMANDS,
        *retraining.COMMANDS,
        *status.COMMANDS,
    ),
    listeners=(food_listener.LISTENER, completion_listener.LISTENER, message_history.LISTENER),
    analyses=(
        odds.ANALYSIS,
        sentiment.ANALYSIS,
        topics.ANALYSIS,
        completion_analysis.ANALYSIS,
        food_analysis.ANALYSIS,
    ),
    tasks=(*food_tasks.TASKS, *message_history.TASKS),
)
