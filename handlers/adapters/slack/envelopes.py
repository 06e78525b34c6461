"""Routes each envelope to a handler or to the listener queue."""

from collections.abc import Callable

from common.errors import UserError
from common.ids import qualify_id
from handlers.adapters.slack import PLATFORM
from handlers.adapters.slack.api import Payload
from handlers.adapters.slack.contexts import ContextFactory
from handlers.adapters.slack.interactions import InteractionHandler
from handlers.adapters.slack.messages import is_content_message
from handlers.core import events
from handlers.core.server_lifecycle import delete_server_data, move_server_data
from services.background import BackgroundTasks


class EnvelopeRouter:
    """Never awaits, so that no handler delays an acknowledgement. `on_uninstall` ends the connection."""

    def __init__(self, contexts: ContextFactory, on_uninstall: Callable[[UserError], None]) -> None:
        self._contexts, self._on_uninstall = contexts, on_uninstall
        self._interactions = InteractionHandler(contexts)
        self._submit_event = contexts.runtime.listener_queue.submit_event
        self.tasks = BackgroundTasks()

    def route_envelope(self, envelope_type: str, payload: Payload) -> None:
        """Submit the envelope's event, or start the task that handles its request."""
        match envelope_type, payload.get("type"):
            case "events_api", _ if self._is_own_event(payload):
                self._route_event(payload["event"])
            case "slash_commands", _:
                self.tasks.start_task(self._interactions.handle_command(payload))
            case "interactive", "message_action":
                self.tasks.start_task(self._interactions.handle_shortcut(payload))
            case "interactive", "view_submission":
                self.tasks.start_task(self._interactions.handle_submission(payload))
            case "interactive", "block_actions" if "view" in payload:
                self.tasks.start_task(self._interactions.modals.update_modal(payload))
            case "interactive", "block_actions":
                self.tasks.start_task(self._interactions.handle_control(payload))

    def request_resync(self) -> None:
        """Slack retries an event for only five minutes, so a longer gap is recovered from history."""
        self._contexts.directory.user_channels.invalidate_key(self._contexts.installation.bot_user_id)
        self._submit_event(events.PermissionsChanged(self._contexts.from_event()))
        self._submit_event(events.ResyncRequired(self._contexts.from_event()))

    def _is_own_event(self, payload: Payload) -> bool:
        """In a channel shared between organizations, `team_id` can be the other one's."""
        sources = (payload, *payload.get("authorizations", ()))
        return any(source.get("team_id") == self._contexts.installation.team_id for source in sources)

    def _route_event(self, event: Payload) -> None:
        directory = self._contexts.directory
        match event["type"]:
            case "message":
                self._route_message(event)
            case "member_joined_channel" | "member_left_channel":
                directory.channel_members.invalidate_key(event["channel"])
                directory.user_channels.invalidate_key(event["user"])
            case "user_change":
                directory.update_user(event["user"])
            case "channel_deleted" | "group_deleted" | "channel_left" | "group_left":
                self._submit_event(events.ChannelDeleted(self._contexts.from_event(event["channel"])))
            case "channel_id_changed":
                directory.user_channels.invalidate_key(self._contexts.installation.bot_user_id)
                self.tasks.start_task(self._move_channel(event["old_channel_id"], event["new_channel_id"]))
            case "app_uninstalled":
                self.tasks.start_task(self._delete_workspace())
            case "tokens_revoked" if self._contexts.installation.bot_user_id in event["tokens"].get(
                "bot", ()
            ):
                self.tasks.start_task(self._delete_workspace())

    def _route_message(self, event: Payload) -> None:
        channel_id, subtype = event["channel"], event.get("subtype") or ""
        message, previous = event.get("message", event), event.get("previous_message") or {}
        # The deleted first message of a thread stays as a tombstone.
        if subtype == "message_deleted" or message.get("subtype") == "tombstone":
            deleted_ids = [event.get("deleted_ts") or message["ts"]]
            self._submit_event(events.MessagesDeleted(self._contexts.from_event(channel_id), deleted_ids))
        elif subtype.startswith("channel_convert_to_"):
            self._contexts.directory.channels.invalidate_key(channel_id)
            self._submit_event(events.PermissionsChanged(self._contexts.from_event()))
        elif (
            not is_content_message(message) or message.get("user") == self._contexts.installation.bot_user_id
        ):
            return
        elif "bot_id" not in message and (
            match := self._contexts.command_prefix.match(message.get("text") or "")
        ):
            if subtype != "message_changed":
                self.tasks.start_task(self._interactions.handle_mention(event, match.string[match.end() :]))
        elif subtype != "message_changed":
            self._submit_message(events.MessageCreated, channel_id, message)
        elif any(
            message.get(key) != previous.get(key) for key in ("text", "files", "edited")
        ):  # not a link preview
            self._submit_message(events.MessageEdited, channel_id, message)

    def _submit_message(
        self,
        event_type: type[events.MessageCreated | events.MessageEdited],
        channel_id: str,
        message: Payload,
    ) -> None:
        context = self._contexts.from_event(channel_id, message.get("user") or message.get("bot_id"))
        self._submit_event(event_type(context, self._contexts.convert_message(channel_id, message)))

    async def _move_channel(self, old_raw_id: str, new_raw_id: str) -> None:
        server_id, channel_ids = (
            self._contexts.server_id,
            {qualify_id(PLATFORM, old_raw_id): qualify_id(PLATFORM, new_raw_id)},
        )
        await move_server_data(self._contexts.runtime, server_id, server_id, channel_ids)

    async def _delete_workspace(self) -> None:
        await delete_server_data(self._contexts.runtime, self._contexts.server_id)
        self._on_uninstall(UserError("The Slack app was uninstalled, so its workspace's data is deleted."))
