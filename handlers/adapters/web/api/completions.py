"""Inline completion and word suggestions for a draft."""

from aiohttp import web
from pydantic import Field

from handlers.adapters.web.conversation import build_context
from handlers.adapters.web.serialization import Body, build_json_response, read_body
from handlers.core.command import MAX_TEXT
from models.features import NEXT
from nlp.next.completions import build_draft_queries, merge_completions
from nlp.next.types import SUGGESTION_COUNT
from services.inference.requester import attribute_work

routes = web.RouteTableDef()


class _DraftBody(Body):
    text: str = Field(max_length=MAX_TEXT)


@routes.post("/api/completions")
async def complete_draft(request: web.Request) -> web.Response:
    """Respond with whole texts instead of offsets, which Python and JavaScript count differently."""
    text = (await read_body(request, _DraftBody)).text
    context, _ = build_context(request)
    if NEXT.name in (await context.get_server_settings()).disabled_commands:
        return build_json_response({"words": [], "likeliest": text})
    with attribute_work(context.user.id, context.server_id):
        results = await context.services.analyzer.analyze_queries(NEXT, build_draft_queries(text))
    completions = merge_completions(text, results)
    words = [
        {"word": completion.phrase, "text": completion.text}
        for completion in completions
        if " " not in completion.phrase
    ]
    # Inline text can only be appended, so a correction is offered in `words` alone.
    likeliest = completions[0].text if completions and not completions[0].is_correction else text
    return build_json_response({"words": words[:SUGGESTION_COUNT], "likeliest": likeliest})
