"""The real process, as Slack users meet it."""

import asyncio
import json

from aiohttp import web

from tests.fakes.slack.api import ADMIN_ID, BOT_ID, GUEST_ID, MEMBER_ID
from tests.fakes.slack.rules import iter_nodes, list_mentions
from tests.support.platforms import ANNOUNCEMENT, CHATTER
from tests.support.waiting import wait_until


async def enable_listener(slack, name="food"):
    await slack.click_control(await slack.run_command("settings", by=ADMIN_ID), "Passive features", [name])


async def announce_food(slack, room, **options):
    message = await slack.post_message(ANNOUNCEMENT.replace("181", str(room)), **options)
    await wait_until(lambda: slack.has_reaction(message))
    return message


async def is_listed(slack, room, by=MEMBER_ID):
    return f"Room {room}" in (await slack.run_command("food list", by=by)).text


async def test_empty_command_shows_help_in_slack_syntax(slack):
    assert "/pizzabot food list" in (await slack.run_command("")).text
    assert "/pizzabot help lists" in (await slack.run_command("nonsense")).text


async def test_encoded_text_is_decoded_and_never_notifies(slack):
    text = "sentiment <!channel> <@U1|ann> fish &amp; chips :heart_eyes: &lt;!here&gt;"
    shared = await slack.click_control(await slack.run_command(text, is_encoded=True), "Share")
    assert "@channel @ann fish & chips 😍 <!here>" in shared.text
    assert "Shared by member" in shared.text
    assert list_mentions(shared.payload) == []


async def test_commands_and_share_work_where_bot_is_no_member(slack):
    slack.channel.member_ids.remove(BOT_ID)
    shared = await slack.click_control(await slack.run_command("sentiment I love this"), "Share")
    assert (shared.route, shared.viewer_id) == ("response_url", None)
    assert "/invite" in (await slack.run_command("mood")).text


async def test_shortcut_and_mention_answer_in_thread(slack):
    root = await slack.post_message("this is the worst day ever")
    reply = await slack.post_message("I love this", thread_ts=root["ts"])
    analysis, answer = (
        await slack.run_shortcut(reply),
        await slack.mention_bot("sentiment", thread_ts=root["ts"]),
    )
    assert ("Positive" in analysis.text, "Negative" in answer.text) == (True, True)
    assert analysis.viewer_id == answer.viewer_id == MEMBER_ID
    shared = await slack.click_control(answer, "Share")
    assert {output.payload["thread_ts"] for output in (analysis, answer, shared)} == {root["ts"]}


async def test_form_without_trigger_is_opened_by_button(slack):
    modal = await slack.click_control(await slack.mention_bot("sentiment"), "Open the form")
    assert "Positive" in (await slack.submit_modal(modal, {"text": "I love this"})).text


async def test_modal_suggests_next_words_during_typing(slack):
    modal = await slack.update_modal(await slack.run_command("next"), {"text": "Thank you so "})
    modal = await slack.update_modal(modal, {"text": "Thank you so "}, pressed_label=modal.labels[0])
    assert modal.payload["blocks"][0]["element"]["initial_value"].startswith("Thank you so much")
    assert "Thank you so much" in (await slack.submit_modal(modal, {})).text


async def test_modal_previews_odds_and_keeps_answers_after_error(slack):
    values = {"text": "I am broke until Friday and would love a pizza, please"}
    modal = await slack.update_modal(await slack.run_command("pizza"), values)
    assert "%" in modal.text
    error = await slack.submit_modal(modal, values | {"karma": "plenty"})
    assert "broke until Friday" in json.dumps((await slack.click_control(error, "Edit the answers")).payload)


async def test_mood_reads_threads_and_retries_chart(slack):
    root = slack.store_message(CHATTER[0], age_seconds=900)
    for index, text in enumerate(CHATTER[1:]):
        thread = {"thread_ts": root["ts"]} if index % 2 else {}
        slack.store_message(text, by=f"U{index % 5}", age_seconds=600 - index, **thread)
    slack.store_message("somebody has joined the channel", subtype="channel_join")
    slack.inject_failure("response_url", lambda: web.Response(status=400, text="invalid_blocks"))
    answer = await slack.run_command("mood")
    assert f"From {len(CHATTER)} messages" in answer.text
    (image,) = (block for block in answer.payload["blocks"] if block["type"] == "image")
    assert slack.files[image["slack_file"]["id"]].startswith(b"\x89PNG")


async def test_listings_are_limited_to_readable_conversations(slack):
    await enable_listener(slack)
    public_message = await announce_food(slack, 301)
    public_channel = slack.channel
    private_channel = slack.create_channel(is_private=True, member_ids={BOT_ID, ADMIN_ID, GUEST_ID})
    await enable_listener(slack)
    private_message = await announce_food(slack, 302, by=ADMIN_ID)
    slack.create_channel().member_ids.add(GUEST_ID)
    visibility = {
        by: [await is_listed(slack, room, by) for room in (301, 302)] for by in (MEMBER_ID, GUEST_ID)
    }
    assert visibility == {MEMBER_ID: [True, False], GUEST_ID: [False, True]}
    private_channel.member_ids.remove(GUEST_ID)
    await slack.send_event({"type": "member_left_channel", "user": GUEST_ID, "channel": private_channel.id})
    assert not await is_listed(slack, 302, GUEST_ID)
    for slack.channel, message in ((public_channel, public_message), (private_channel, private_message)):
        await slack.delete_message(message)


async def test_listing_has_local_time_and_calendar_file_by_direct_message(slack):
    slack.create_channel(is_private=True, member_ids={BOT_ID, ADMIN_ID, "USOLO"})
    slack.users["USOLO"] = {"is_restricted": True}
    await enable_listener(slack)
    message = await announce_food(slack, 303)
    listing = await slack.run_command("food list", by="USOLO")
    assert any(node.get("type") == "date" for node in iter_nodes(listing.payload["blocks"]))
    assert "direct message" in (await slack.click_control(listing, "Add to calendar")).text
    assert (slack.shared_files[-1][0], slack.shared_files[-1][1][:15]) == ("DUSOLO", b"BEGIN:VCALENDAR")
    await slack.delete_message(message)


async def test_passive_completion_is_picked_by_author(slack):
    await enable_listener(slack, "next")
    start_index = len(slack.outputs)
    await slack.post_message("I could really go for a...", by="UAUTHOR")
    offer = await slack.wait_for_output(lambda output: "Stop offering" in output.labels, start_index)
    answer = await slack.click_control(offer, "…", by="UAUTHOR")
    assert (answer.viewer_id, answer.payload["replace_original"]) == ("UAUTHOR", False)
    assert "I could really go for a" in answer.text


async def test_rights_are_checked_at_each_use(slack):
    slack.users["UDEMOTED"] = {"is_admin": True}
    panel = await slack.run_command("settings", by="UDEMOTED")
    slack.users["UDEMOTED"] = {}
    assert "restricted" in (await slack.click_control(panel, "Passive features", ["food"])).text


async def test_redelivered_event_is_handled_once(slack):
    start_index = len(slack.outputs)
    event = slack.store_message(f"<@{BOT_ID}> sentiment I love this") | {"channel": slack.channel.id}
    for _ in range(2):
        await slack.send_event(event, f"Ev{event['ts']}")
    await slack.wait_for_output(lambda output: "Positive" in output.text, start_index)
    await slack.mention_bot("sentiment I hate this")
    assert sum("Positive" in output.text.partition("\n")[0] for output in slack.outputs[start_index:]) == 1


async def test_rate_limited_call_is_retried_after_retry_after(slack):
    body = {"ok": False, "error": "ratelimited"}
    slack.inject_failure(
        "chat.postEphemeral", lambda: web.json_response(body, status=429, headers={"Retry-After": "1"})
    )
    start_time = asyncio.get_running_loop().time()
    assert (await slack.mention_bot("sentiment I love this")).route == "chat.postEphemeral"
    assert asyncio.get_running_loop().time() - start_time >= 1


async def test_expired_response_url_falls_back_to_direct_message(slack):
    slack.channel.member_ids.remove(BOT_ID)
    slack.inject_failure("response_url", lambda: web.Response(status=404, text="expired_url"))
    assert (await slack.run_command("sentiment I love this")).channel_id == f"D{MEMBER_ID}"


async def test_refresh_opens_new_socket_before_old_one_closes(slack):
    (old_socket,) = slack.sockets
    await old_socket.send_json({"type": "disconnect", "reason": "refresh_requested"})
    await slack.wait_for_state(lambda: len(slack.sockets) == 2)
    await old_socket.close()
    assert "Positive" in (await slack.run_command("sentiment I love this")).text


async def test_reconnect_recovers_missed_announcement(slack):
    await enable_listener(slack)
    slack.inject_failure("apps.connections.open", lambda: web.Response(status=503, text="unavailable"))
    message = slack.store_message(ANNOUNCEMENT.replace("181", "304"))
    await slack.sockets[-1].close()
    await wait_until(lambda: slack.has_reaction(message))
    await slack.delete_message(message)


async def test_attached_file_is_downloaded_only_from_slack(slack):
    slack.files["F1"] = b"hello"
    for host in ("127.0.0.1", "localhost"):  # the second is the same fake under another host name
        file = {"name": "notes.txt", "url_private": f"{slack.url}/files/F1".replace("127.0.0.1", host)}
        assert (
            "Option messages"
            in (await slack.mention_bot("trending messages: 5", subtype="file_share", files=[file])).text
        )
    assert slack.list_requests("download") == [{"id": "F1"}]


async def test_pinned_board_hides_other_channels_from_guests(slack):
    await enable_listener(slack)
    message, source_channel = await announce_food(slack, 305), slack.channel
    for member_id, is_visible in ((MEMBER_ID, True), (GUEST_ID, False)):
        slack.create_channel().member_ids.add(member_id)
        start_index = len(slack.outputs)
        await slack.run_command("food pin", by=ADMIN_ID)
        board = await slack.wait_for_output(lambda output: output.route == "chat.postMessage", start_index)
        assert ("Room 305" in board.text) == is_visible
        await slack.wait_for_output(lambda output: "The board is posted" in output.text, start_index)
        await slack.run_command("food unpin", by=ADMIN_ID)
    slack.channel = source_channel
    await slack.delete_message(message)


async def test_changed_channel_id_keeps_listener(slack):
    await enable_listener(slack)
    old_id, new_id = slack.channel.id, slack.create_channel().id
    await slack.send_event({"type": "channel_id_changed", "old_channel_id": old_id, "new_channel_id": new_id})

    async def has_listener():
        return f"#channel-{new_id.lower()}:" in (await slack.run_command("settings", by=ADMIN_ID)).text

    await wait_until(has_listener)


async def test_expired_trigger_falls_back_to_button(slack):
    slack.inject_failure(
        "views.open", lambda: web.json_response({"ok": False, "error": "expired_trigger_id"})
    )
    assert (await slack.click_control(await slack.run_command("pizza"), "Open the form")).is_modal


async def test_member_who_becomes_guest_loses_public_listings(slack):
    await enable_listener(slack)
    message, source_channel = await announce_food(slack, 306), slack.channel
    slack.create_channel()
    assert await is_listed(slack, 306, "UCHANGED")
    slack.users["UCHANGED"] = {"is_restricted": True}
    await slack.send_event({"type": "user_change", "user": slack.call_users_info("UCHANGED")["user"]})
    assert not await is_listed(slack, 306, "UCHANGED")
    slack.channel = source_channel
    await slack.delete_message(message)
