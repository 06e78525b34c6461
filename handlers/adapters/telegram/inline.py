"""Inline mode: completes and analyses a draft as it is typed, in any chat."""

import asyncio
from contextlib import suppress

from aiogram import methods, types

from common.errors import UserError
from handlers.adapters.telegram.chat import Membership
from handlers.adapters.telegram.contexts import ContextFactory
from handlers.adapters.telegram.messages import Conversation
from handlers.core import dispatch
from handlers.core.cards import CommandInvocation
from handlers.core.context import Context
from handlers.core.flow_control import KeystrokeCoalescer
from handlers.core.utf16 import truncate_utf16

MAX_COMPLETIONS = 5
_TITLE_LENGTH = 48
_ANALYSES = {"sentiment": "Sentiment", "pizza": "Pizza odds"}  # labels by command name
_NO_PREVIEW = types.LinkPreviewOptions(is_disabled=True)


class InlineHandler:
    """Answers only each user's latest keystroke."""

    def __init__(self, contexts: ContextFactory) -> None:
        self._contexts, self._keystrokes = contexts, KeystrokeCoalescer()

    async def handle_query(self, query: types.InlineQuery) -> None:
        """Offer completions of the draft, then its sentiment and odds."""
        user_id, draft = query.from_user.id, query.query
        async with self._keystrokes.acquire_lock(user_id) as is_latest:
            if not is_latest:
                return
            context = self._contexts.build_context(Conversation(user_id), Membership(user_id))
            completions, *analyses = await asyncio.gather(
                self._build_completions(context, draft),
                *(self._build_analysis(context, name, draft) for name in _ANALYSES if draft.strip()),
            )
            results = [*completions, *(article for articles in analyses for article in articles)]
            with suppress(UserError):  # the query has expired
                await self._contexts.api.call_method(
                    methods.AnswerInlineQuery(
                        inline_query_id=query.id, results=list(results), cache_time=0, is_personal=True
                    )
                )

    async def _build_completions(self, context: Context, draft: str) -> list[types.InlineQueryResultArticle]:
        values = dict.fromkeys(map(str.strip, await dispatch.suggest_values(context, "next", "text", draft)))
        completions = [value for value in values if value and value != draft.strip()][:MAX_COMPLETIONS]
        return [
            types.InlineQueryResultArticle(
                id=f"next{index}",
                title=text if len(text) <= _TITLE_LENGTH else f"…{text[-_TITLE_LENGTH:]}",
                input_message_content=types.InputTextMessageContent(message_text=text),
            )
            for index, text in enumerate(completions)
        ]

    async def _build_analysis(
        self, context: Context, command_name: str, draft: str
    ) -> list[types.InlineQueryResultArticle]:
        try:
            reply = await dispatch.execute_command(context, CommandInvocation(command_name, {"text": draft}))
        except UserError:
            return []
        card, message = reply.cards[0], self._contexts.renderer.render_cards(reply.cards)
        return [
            types.InlineQueryResultArticle(
                id=command_name,
                title=f"{_ANALYSES[command_name]}: {card.title}",
                description=truncate_utf16(
                    card.meter.label if card.meter else message.text.partition("\n")[2], 100
                ),
                input_message_content=types.InputTextMessageContent(
                    message_text=message.text, entities=message.entities, link_preview_options=_NO_PREVIEW
                ),
            )
        ]
