"""Runs one feature on rows of text, and responds with the JSON that the CLI prints."""

import asyncio
from itertools import batched
from typing import Any

from aiohttp import web

from common.errors import OverloadedError, UserError
from common.ids import LOCAL_ID
from handlers.adapters.web.errors import HttpError
from handlers.adapters.web.identity import IDENTITY
from handlers.adapters.web.routing import RUNTIME, SERVICES
from handlers.adapters.web.serialization import build_json_response, read_json
from handlers.core.analysis import Analysis
from handlers.core.dispatch import format_error
from services.inference.analyzer import Analyzer
from services.inference.requester import attribute_work

MAX_ROWS = 1000
BATCH_SIZE = 16  # bounds the queue entries that one request holds

routes = web.RouteTableDef()


@routes.get("/api/analyses")
async def list_analyses(request: web.Request) -> web.Response:
    """Respond with the feature names and the row limit."""
    names = sorted(request.app[RUNTIME].registry.analyses)
    return build_json_response({"analyses": names, "max_rows": MAX_ROWS})


@routes.post("/api/analyses/{feature}")
async def run_analysis(request: web.Request) -> web.Response:
    """Analyze one row, or an array of up to `MAX_ROWS` rows."""
    analyses = request.app[RUNTIME].registry.analyses
    analysis = analyses.get(request.match_info["feature"])
    if analysis is None:
        raise HttpError(404, f"Unknown feature. The features are {', '.join(sorted(analyses))}.")
    analyzer, body = request.app[SERVICES].analyzer, await read_json(request)
    with attribute_work(request[IDENTITY].user.id, LOCAL_ID):
        if not isinstance(body, list):
            return build_json_response(await _analyze_row(analyzer, analysis, body))
        if len(body) > MAX_ROWS:
            raise HttpError(413, f"The batch has {len(body):,} rows: the limit is {MAX_ROWS:,}.")
        return build_json_response(await _analyze_rows(analyzer, analysis, body))


async def _analyze_row(analyzer: Analyzer, analysis: Analysis[Any, Any], row: object) -> dict[str, Any]:
    if not isinstance(row, dict):
        raise UserError('A row must be an object, such as {"text": "hello"}.')
    query = analysis.parse_query(row)
    return analysis.serialize_result(query, await analyzer.analyze_query(analysis.feature, query))


async def _analyze_rows(
    analyzer: Analyzer, analysis: Analysis[Any, Any], rows: list[object]
) -> list[dict[str, Any]]:
    """An invalid row yields an error object at its index; `OverloadedError` fails the whole request."""
    results: list[dict[str, Any]] = []
    for batch in batched(rows, BATCH_SIZE, strict=False):
        coroutines = (_analyze_row(analyzer, analysis, row) for row in batch)
        for result in await asyncio.gather(*coroutines, return_exceptions=True):
            if isinstance(result, OverloadedError):
                raise result
            if isinstance(result, BaseException):
                result = {"error": format_error(result), "row": len(results) + 1}
            results.append(result)
    return results
