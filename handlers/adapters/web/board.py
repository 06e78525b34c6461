"""Serves the local board and the published boards, as a page and as a calendar feed."""

from aiohttp import web

from common.ids import LOCAL_ID
from handlers.adapters.web.board_page import BoardView, render_board_page, render_missing_page
from handlers.adapters.web.routing import SERVICES, PublicRoutes
from services.board.duplicates import deduplicate_listings

_TOKEN_PATTERN = "{token:[A-Za-z0-9_-]{1,64}}"
_NO_INDEX_HEADERS = {"X-Robots-Tag": "noindex, nofollow"}

local = web.RouteTableDef()
published = PublicRoutes()


@local.get("/board")
async def get_local_page(request: web.Request) -> web.Response:
    """Return the web chat's board."""
    return _build_page_response(await _load_local_board(request))


@local.get("/board/calendar.ics")
async def get_local_feed(request: web.Request) -> web.Response:
    """Return the web chat's board as a calendar."""
    return _build_feed_response(await _load_local_board(request))


@published.get(f"/board/{_TOKEN_PATTERN}")
async def get_published_page(request: web.Request) -> web.Response:
    """Return the listings from a server's public channels."""
    return _build_page_response(await _load_published_board(request))


@published.get(f"/board/{_TOKEN_PATTERN}/calendar.ics")
async def get_published_feed(request: web.Request) -> web.Response:
    """Return the listings from a server's public channels as a calendar."""
    return _build_feed_response(await _load_published_board(request))


async def _load_local_board(request: web.Request) -> BoardView:
    services = request.app[SERVICES]
    time_zone = (await services.server_settings.get_settings(LOCAL_ID)).time_zone
    return BoardView(
        None, await services.board.list_active_listings(LOCAL_ID), time_zone, "/board/calendar.ics"
    )


async def _load_published_board(request: web.Request) -> BoardView:
    """Read only the database, because another process may hold the server's connection."""
    services = request.app[SERVICES]
    boards = await services.board.list_published_boards(token=request.match_info["token"])
    if not boards:
        raise web.HTTPNotFound(text=render_missing_page(), content_type="text/html")
    (board,) = boards
    listings = await services.board.list_active_listings(board.server_id, public=True)
    time_zone = (await services.server_settings.get_settings(board.server_id)).time_zone
    return BoardView(board.server_name, listings, time_zone, f"/board/{board.token}/calendar.ics")


def _build_page_response(view: BoardView) -> web.Response:
    return web.Response(text=render_board_page(view), content_type="text/html", headers=_NO_INDEX_HEADERS)


def _build_feed_response(view: BoardView) -> web.Response:
    from services.board.calendar import build_calendar  # start-up boundary: icalendar

    body = build_calendar(deduplicate_listings(view.listings), view.title)
    return web.Response(body=body, content_type="text/calendar", charset="utf-8", headers=_NO_INDEX_HEADERS)
