"""Socket Mode, and what a test does as a Slack user."""

import html

from aiohttp import web

from tests.fakes.slack.api import APP_TOKEN, BOT_ID, BOT_TOKEN, MEMBER_ID, TEAM_ID, Channel, FakeWebApi


class FakeSlackServer(FakeWebApi):
    """`channel` is the default conversation of every action. `by` is a user id."""

    channel = None

    def __init__(self):
        super().__init__()
        self.app.router.add_get("/socket", self._serve_socket)
        self.sockets, self.acknowledged_ids = [], set()

    def get_settings(self):
        """Return the environment variables that point a bot at this fake."""
        return {
            "SLACK_BOT_TOKEN": BOT_TOKEN,
            "SLACK_APP_TOKEN": APP_TOKEN,
            "PIZZABOT_SLACK_API_URL": f"{self.url}/api/",
        }

    def create_channel(self, **attributes):
        """Create a channel, and make it the default."""
        self.channel = Channel(f"C{next(self.ids)}", **attributes)
        self.channels[self.channel.id] = self.channel
        return self.channel

    async def send_envelope(self, envelope_type, payload):
        """Send an envelope on the newest socket, and wait for its acknowledgement."""
        envelope_id = f"envelope{next(self.ids)}"
        socket = (await self.wait_for_state(lambda: self.sockets))[-1]
        await socket.send_json({"type": envelope_type, "envelope_id": envelope_id, "payload": payload})
        await self.wait_for_state(lambda: envelope_id in self.acknowledged_ids)

    async def send_event(self, event, event_id=None):
        payload = {
            "type": "event_callback",
            "team_id": TEAM_ID,
            "event_id": event_id or f"Ev{next(self.ids)}",
        }
        await self.send_envelope("events_api", payload | {"event": event})

    def store_message(self, text, *, by=MEMBER_ID, age_seconds=0, **fields):
        """Add a message to the history without an event. `text` is in Slack's encoding."""
        message = {"type": "message", "user": by, "text": text, "ts": self.generate_ts(age_seconds)} | fields
        self.channel.messages[message["ts"]] = message
        if thread_ts := fields.get("thread_ts"):
            self.channel.messages[thread_ts] |= {"thread_ts": thread_ts, "latest_reply": message["ts"]}
        return message

    async def post_message(self, text, **options):
        message = self.store_message(text, **options)
        await self.send_event(message | {"channel": self.channel.id})
        return message

    async def edit_message(self, message, text):
        previous = dict(message)
        message |= {"text": text, "edited": {"ts": self.generate_ts()}}
        await self._send_change("message_changed", message=message, previous_message=previous)

    async def delete_message(self, message):
        del self.channel.messages[message["ts"]]
        await self._send_change("message_deleted", deleted_ts=message["ts"], previous_message=message)

    def has_reaction(self, message):
        return any(entry[1:] == (message["ts"], "pizza") for entry in self.reactions)

    async def run_command(self, text, *, by=MEMBER_ID, is_encoded=False):
        """Type `/pizzabot text`, and return the answer."""
        payload = {
            "command": "/pizzabot",
            "text": text if is_encoded else html.escape(text, quote=False),
            "user_id": by,
        }
        payload |= {
            "team_id": TEAM_ID,
            "channel_id": self.channel.id,
            "channel_name": self.channel.payload["name"],
        }
        return await self._send_request("slash_commands", payload, by, self.channel.id)

    async def mention_bot(self, text, *, by=MEMBER_ID, **fields):
        start_index = len(self.outputs)
        await self.post_message(f"<@{BOT_ID}> {text}", by=by, **fields)
        return await self._wait_for_answer(by, start_index)

    async def run_shortcut(self, message, *, by=MEMBER_ID):
        payload = {
            "type": "message_action",
            "user": {"id": by},
            "channel": self.channel.payload,
            "message": message,
        }
        return await self._send_request("interactive", payload, by, self.channel.id)

    async def click_control(self, output, label, values=None, *, by=None):
        """Press a button, or select `values` in a menu, identified by the start of its label."""
        by = by or output.viewer_id or MEMBER_ID
        block, element = next(entry[1:] for entry in output.controls if entry[0].startswith(label))
        action = {"action_id": element["action_id"], "block_id": block["block_id"], "type": element["type"]}
        if values is not None:
            action["selected_options"] = [
                option for option in element["options"] if option["value"] in values
            ]
        is_ephemeral = output.viewer_id is not None and output.route != "chat.postMessage"
        payload = {"type": "block_actions", "user": {"id": by}, "actions": [action]}
        payload |= {
            "channel": {"id": output.channel_id},
            "container": {"type": "message", "is_ephemeral": is_ephemeral},
        }
        return await self._send_request("interactive", payload, by, output.channel_id)

    async def submit_modal(self, modal, values):
        """An input that is not in `values` keeps what it shows."""
        start_index = len(self.outputs)
        await self.send_envelope("interactive", self._build_view_payload("view_submission", modal, values))
        return await self._wait_for_answer(modal.viewer_id, start_index)

    async def update_modal(self, modal, values, pressed_label=None):
        """Type `values` or press a button, and return the updated modal."""
        start_index, payload = len(self.outputs), self._build_view_payload("block_actions", modal, values)
        actions = [element for label, _, element in modal.controls if label.strip() == pressed_label]
        await self.send_envelope(
            "interactive", payload | {"actions": actions or [{"action_id": next(iter(values))}]}
        )
        return await self.wait_for_output(lambda output: output.route == "views.update", start_index)

    async def _serve_socket(self, request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"type": "hello"})
        self.sockets.append(socket)
        self.notify_waiters()
        try:
            async for frame in socket:
                self.acknowledged_ids.add(frame.json()["envelope_id"])
                self.notify_waiters()
        finally:
            self.sockets.remove(socket)
        return socket

    async def _send_change(self, subtype, **fields):
        await self.send_event({"type": "message", "subtype": subtype, "channel": self.channel.id, **fields})

    async def _send_request(self, envelope_type, payload, user_id, channel_id):
        start_index, request_id = len(self.outputs), f"request{next(self.ids)}"
        self.responses[request_id], self.triggers[request_id] = (
            [user_id, channel_id, 0],
            (user_id, channel_id),
        )
        await self.send_envelope(
            envelope_type,
            payload | {"response_url": f"{self.url}/respond/{request_id}", "trigger_id": request_id},
        )
        return await self._wait_for_answer(user_id, start_index, request_id)

    async def _wait_for_answer(self, user_id, start_index, request_id=None):
        def is_answer(output):
            is_other_request = request_id and output.response_id not in (None, request_id)
            is_visible = output.viewer_id in (user_id, None) and output.route != "chat.update"
            return output.is_final and is_visible and not is_other_request

        return await self.wait_for_output(is_answer, start_index)

    @staticmethod
    def _build_view_payload(payload_type, modal, values):
        state = {
            block["block_id"]: {
                (name := block["element"]["action_id"]): {
                    "value": values.get(name, block["element"].get("initial_value"))
                }
            }
            for block in modal.payload["blocks"]
            if block["type"] == "input"
        }
        return {
            "type": payload_type,
            "user": {"id": modal.viewer_id},
            "view": modal.payload | {"state": {"values": state}},
        }
