import pytest
from hypothesis import given
from hypothesis import strategies as st

from handlers.commands.registry import REGISTRY
from handlers.core.action_ids import Action, ActionCodec, ExpiredActionError
from handlers.core.cards import CommandInvocation


def build_action(text, replaces=False):
    return Action(CommandInvocation("next", {"text": text}), replaces)


@given(st.text(max_size=80), st.booleans())
def test_action_round_trips_within_64_bytes(text, replaces):
    codec = ActionCodec(REGISTRY)
    action_id = codec.encode_action(build_action(text, replaces))
    assert len(action_id.encode()) <= 64
    assert codec.decode_action(action_id) == build_action(text, replaces)


def test_only_a_short_action_survives_a_restart():
    short_id, long_id = (ActionCodec(REGISTRY).encode_action(build_action("see you" * n)) for n in (1, 50))
    assert ActionCodec(REGISTRY).decode_action(short_id) == build_action("see you")
    with pytest.raises(ExpiredActionError):
        ActionCodec(REGISTRY).decode_action(long_id)


@pytest.mark.parametrize("action_id", ["", "pb:", "pb:nope[]", "pb:next[", "pk:0"])
def test_malformed_action_id_is_reported_as_expired(action_id):
    with pytest.raises(ExpiredActionError):
        ActionCodec(REGISTRY).decode_action(action_id)


# The parameter order that buttons posted by release 0.1.0 encode.
RELEASED_PARAMETERS = {
    "admin retrain": "feature dataset dry_run text_column label_column encoding",
    "admin rollback": "feature version",
    "admin.cancel": "job_id",
    "food list": "start",
    "food.add_with_zone": "food when place zone",
    "food.form": "food place",
    "food.list_with_zone": "message_id zone",
    "food.save": "listing_id when food place",
    "food.take": "offer_id",
    "next": "text",
    "next.done": "text",
    "next.edit": "text",
    "next.pick": "message_id words",
    "pizza.edit": "draft before",
    "pizza.rate": "title text account_age_days karma forum_activity before",
    "settings.commands": "chosen",
    "settings.dates": "day_first",
    "settings.listeners": "chosen",
    "settings.role": "chosen",
    "settings.zone": "zone",
    "trending.cancel": "job_id",
    **dict.fromkeys(("food add", "food publish", "food unpublish", "next.offers", "settings.ask_zone"), ""),
    **dict.fromkeys(("privacy", "privacy.ask", "privacy.delete"), ""),
    **{
        f"food.{action}": "listing_id"
        for action in ("show", "gone", "not_food", "remind", "unremind", "calendar", "schedule", "edit")
    },
}


@pytest.mark.parametrize(("name", "parameters"), RELEASED_PARAMETERS.items())
def test_released_action_id_decodes_to_the_same_arguments(name, parameters):
    expected = {parameter: index for index, parameter in enumerate(parameters.split())}
    action = ActionCodec(REGISTRY).decode_action(f"pr:{name}{list(expected.values())}")
    assert action == Action(CommandInvocation(name, expected), replaces=True)
