"""Delivers the client's message events to the listeners, and the bot's direct messages to the client."""

import json
from functools import partial

from aiohttp import hdrs, web

from handlers.adapters.web.conversation import ClientMessage, Conversation, ConversationBody, build_context
from handlers.adapters.web.identity import IDENTITY
from handlers.adapters.web.routing import SERVICES, run_to_completion
from handlers.adapters.web.serialization import build_json_response, read_body
from handlers.commands.odds.commands import build_request_card
from handlers.core import dispatch
from handlers.core.cards import Button, Card, CommandInvocation
from handlers.core.events import Event, MessageCreated, MessageEdited, MessagesDeleted, list_hook_calls
from services.database.engine import translate_database_errors
from services.inference.requester import attribute_work

routes = web.RouteTableDef()


class _MessageBody(ConversationBody):
    message: ClientMessage


@routes.post("/api/messages")
@routes.put("/api/messages")
async def handle_message(request: web.Request) -> web.Response:
    """Dispatch a new message (POST) or an edit (PUT). The sender is its author, whatever `author` says."""
    body = await read_body(request, _MessageBody)
    context, conversation = build_context(request, body, body.message)
    message = conversation.messages[-1]
    event_type = MessageCreated if request.method == hdrs.METH_POST else MessageEdited
    return await run_to_completion(_notify_listeners(event_type(context, message), conversation))


@routes.delete("/api/messages/{id}")
async def handle_deletion(request: web.Request) -> web.Response:
    """Dispatch the deletion of a message in the sender's own channel."""
    context, conversation = build_context(request)
    event = MessagesDeleted(context, [request.match_info["id"]])
    return await run_to_completion(_notify_listeners(event, conversation))


@routes.get("/api/inbox")
async def list_direct_messages(request: web.Request) -> web.Response:
    """Respond with the sender's unacknowledged direct messages, oldest first."""
    payloads = await request.app[SERVICES].inbox.list_payloads(request[IDENTITY].user_ids)
    return build_json_response({"messages": [json.loads(payload) for payload in payloads]})


@routes.delete("/api/inbox/{id:[0-9a-f]+}")
async def acknowledge_direct_message(request: web.Request) -> web.Response:
    """Remove a direct message that the client has stored."""
    inbox = request.app[SERVICES].inbox
    await run_to_completion(inbox.acknowledge_message(request[IDENTITY].user_ids, request.match_info["id"]))
    return build_json_response({})


async def _notify_listeners(event: Event, conversation: Conversation) -> web.Response:
    context, error_messages = event.context, []
    async with context.runtime.requests.track_request():
        hook_calls = [call for _, call in await list_hook_calls(event)]
        if isinstance(event, MessageCreated):
            hook_calls.append(partial(_suggest_pizza_command, event))
        for call_hook in hook_calls:
            try:
                with attribute_work(context.user.id, context.server_id), translate_database_errors():
                    await call_hook()
            except Exception as error:  # the remaining listeners still receive the event
                error_messages.append(dispatch.format_error(error))
    return build_json_response({"events": conversation.events, "problems": error_messages})


async def _suggest_pizza_command(event: MessageCreated) -> None:
    """Point to /pizza when a request is typed as plain chat. Only its author sees this conversation."""
    if await build_request_card(event.context, event.message.text):
        button = Button("Rate it", CommandInvocation("pizza", {"text": event.message.text}), replaces=True)
        text = "/pizza rates its odds and shows what would raise them."
        card = Card("That reads like a pizza request", text, controls=[button])
        await event.context.channel.send_reply(event.message, card)
