"""A poster in a watched Discord channel, through the real process and its job."""

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from services.ocr import is_ocr_installed
from tests.fakes.discord.fixtures import MANAGER
from tests.support.board import watch_for_food
from tests.support.posters import SINGLE_EVENT, render_poster, simulate_photo
from tests.support.process import BotProcess
from tests.support.waiting import wait_until


@pytest.mark.skipif(not is_ocr_installed(), reason="requires the ocr extra")
async def test_listener_lists_photo_of_poster_and_stores_no_image(tmp_path, fake_discord):
    photo = simulate_photo(render_poster(SINGLE_EVENT))

    async def serve_photo(request):
        return web.Response(body=photo)

    app = web.Application()
    app.router.add_get("/poster.jpg", serve_photo)
    async with TestServer(app) as cdn, BotProcess(tmp_path, fake_discord) as bot:
        panel = await watch_for_food(fake_discord)
        form = await fake_discord.click_control(panel.message, "Set time zone", by=MANAGER)
        await fake_discord.submit_form(form, {"zone": "UTC"}, by=MANAGER)
        urls = dict.fromkeys(("url", "proxy_url"), str(cdn.make_url("/poster.jpg")))
        attachment = {"id": "1", "filename": "poster.jpg", "size": len(photo), "content_type": "image/jpeg"}
        message = await fake_discord.post_message("", attachments=[attachment | urls])
        await wait_until(lambda: (message["id"], "🍕") in fake_discord.rest.reactions, 120)
        assert "Maple Hall 204" in (await fake_discord.run_command("food list")).text
        assert "Maple" not in bot.output
    assert not any(photo[-500:] in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
