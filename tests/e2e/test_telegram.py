"""The real process, as Telegram users meet it."""

import asyncio

from tests.fakes.telegram.api import BOT, ApiError
from tests.fakes.telegram.server import ADMIN_ID, MEMBER_ID, build_user
from tests.support.platforms import ANNOUNCEMENT, CHATTER
from tests.support.waiting import wait_until

HISTORY_LABEL, FOOD_LABEL = "Keep 48 hours", "List free food"


async def enable_listener(telegram, label):
    return await telegram.press_button(await telegram.run_command("/settings", by=ADMIN_ID), label)


async def wait_for_reaction(telegram, message):
    await wait_until(lambda: telegram.reactions.get((message["chat"]["id"], message["message_id"])))


async def test_commands_are_registered_as_ephemeral(telegram):
    assert {"sentiment", "food", "food_list", "admin", "analyse", "privacy"} <= {
        command["command"] for command in telegram.commands
    }
    assert all(command["is_ephemeral"] for command in telegram.commands)
    assert "/food_list" in (await telegram.run_command("/help")).text


async def test_reply_in_forum_topic_stays_in_topic(telegram):
    topic = {"message_thread_id": 7, "is_topic_message": True}
    answer = await telegram.run_command(f"/sentiment@{BOT['username']} I love this", **topic)
    shared = await telegram.press_button(answer, "Share")
    assert (answer.viewer_id, answer.payload["message_thread_id"]) == (MEMBER_ID, 7)
    assert (shared.viewer_id, shared.payload["message_thread_id"]) == (None, 7)
    assert f"Shared by User {MEMBER_ID}" in shared.text
    assert "expired" in (await telegram.press_button(answer, "Share")).text


async def test_private_chat_analyses_plain_text(telegram):
    chat = telegram.open_private_chat()
    assert "What Pizzabot can do" in (await telegram.run_command("/start", by=chat.id, chat=chat)).text
    answer = await telegram.run_command("I love this so much", by=chat.id, chat=chat)
    assert "Positive" in answer.text
    assert "Share" not in answer.labels


async def test_commands_of_other_bots_are_ignored(telegram):
    start_index = len(telegram.outputs)
    telegram.post_message("/sentiment@other_bot hello")
    telegram.post_message("/weather today")
    await telegram.run_command("/help")
    assert len(telegram.outputs) == start_index + 1


async def test_expired_ephemeral_window_falls_back_to_private_chat(telegram):
    telegram.chat.statuses[user_id := telegram.open_private_chat().id] = "administrator"
    panel = await telegram.run_command("/settings", by=user_id, age_seconds=20)
    assert panel.payload["chat"]["id"] == user_id
    assert f"✅ {FOOD_LABEL}" in "".join((await telegram.press_button(panel, FOOD_LABEL)).labels)
    telegram.chat.statuses[user_id] = "kicked"
    assert "no longer in" in (await telegram.press_button(panel, FOOD_LABEL)).text


async def test_unreachable_user_gets_button_that_only_they_can_press(telegram):
    notice = await telegram.run_command("/food publish", by=ADMIN_ID, ephemeral=False)
    assert (notice.viewer_id, notice.labels) == (None, ["Show"])
    assert "/board/" not in str(notice.payload)
    assert "Only the member" in (await telegram.press_button(notice, "Show", by=MEMBER_ID)).text
    answer = await telegram.press_button(notice, "Show", by=ADMIN_ID)
    assert (answer.viewer_id, "/board/" in answer.text) == (ADMIN_ID, True)


async def test_admin_bot_answers_visible_command_ephemerally(telegram):
    telegram.set_bot_status("administrator")
    answer = await telegram.run_command("/sentiment I love this", ephemeral=False)
    assert (answer.payload["chat"]["id"], answer.viewer_id) == (telegram.chat.id, MEMBER_ID)


async def test_anonymous_admin_is_identified_by_button_press(telegram):
    notice = await telegram.run_command(
        "/settings", by=1087968824, ephemeral=False, sender_chat=telegram.chat.payload
    )
    assert "restricted" in (await telegram.press_button(notice, "Run", by=MEMBER_ID)).text
    assert "Settings" in (await telegram.press_button(notice, "Run", by=ADMIN_ID)).text


async def test_rights_are_checked_at_each_press(telegram):
    panel = await telegram.run_command("/settings", by=ADMIN_ID)
    del telegram.chat.statuses[ADMIN_ID]
    assert "restricted" in (await telegram.press_button(panel, FOOD_LABEL)).text
    for data in ("pb:admin status[]", "pb:sentiment[{", "pf:", "ph:0", "?"):
        assert (await telegram.send_callback(panel, data)).method == "answerCallbackQuery"


async def test_muted_member_cannot_share(telegram):
    answer = await telegram.run_command("/sentiment I love this")
    telegram.chat.statuses[MEMBER_ID] = "restricted"
    assert "right to send messages" in (await telegram.press_button(answer, "Share")).text


async def test_command_sent_as_reply_analyses_replied_message(telegram):
    message = telegram.post_message("this is the worst day ever", by=ADMIN_ID)
    assert "Negative" in (await telegram.run_command("/sentiment", reply_to_message=message)).text
    announcement = telegram.post_message(ANNOUNCEMENT)
    analysis = await telegram.run_command("/analyse", reply_to_message=announcement)
    assert "Room 181" in (await telegram.press_button(analysis, "Add to the board")).text


async def test_missing_option_becomes_prompt(telegram):
    prompt = await telegram.run_command("/sentiment")
    assert prompt.is_prompt
    assert "Positive" in (await telegram.answer_prompt(prompt, "I love this")).text
    assert "expired" in (await telegram.press_button(prompt, "Cancel")).text


async def test_form_prompts_keep_answers_after_error(telegram):
    prompt = await telegram.press_button(await telegram.run_command("/pizza"), "Skip")
    prompt = await telegram.answer_prompt(prompt, "I am broke until Friday and would love a pizza, please")
    error = await telegram.press_button(await telegram.answer_prompt(prompt, "ancient"), "Submit")
    prompt = await telegram.press_button(await telegram.press_button(error, "Edit the answers"), "Skip")
    assert "broke until Friday" in prompt.text
    prompt = await telegram.press_button(await telegram.press_button(prompt, "Keep"), "Clear")
    assert "Edit" in (await telegram.press_button(prompt, "Submit")).labels


async def test_inline_query_offers_completions_and_analyses(telegram):
    answer = await telegram.send_inline_query("Thank you so ")
    titles = [result["title"] for result in answer["results"]]
    assert titles[0].startswith("Thank you so much")
    assert [title.partition(":")[0] for title in titles[-2:]] == ["Sentiment", "Pizza odds"]
    assert (answer["is_personal"], answer["cache_time"]) == (True, 0)


async def test_history_commands_use_buffer_after_admin_enables_it(telegram):
    telegram.post_message("sent before the buffer was enabled")
    assert HISTORY_LABEL in (await telegram.run_command("/mood")).text
    await enable_listener(telegram, HISTORY_LABEL)
    for index, text in enumerate(CHATTER):
        telegram.post_message(text, by=20 + index % 5, age_seconds=600 - index)
    await enable_listener(telegram, FOOD_LABEL)
    # Events are delivered in order, so this reaction follows the buffering. /mood skips a bot's message.
    await wait_for_reaction(telegram, telegram.post_message(ANNOUNCEMENT, **{"from": BOT | {"id": 77}}))
    telegram.inject_failure("sendPhoto", ApiError(400, "Bad Request: too late").build_response)
    answer = await telegram.run_command("/mood")
    assert f"From {len(CHATTER)} messages" in answer.text
    await telegram.press_button(answer, "Show the files")
    chart = next(output for output in reversed(telegram.outputs) if output.method == "sendPhoto")
    assert (chart.viewer_id, chart.file[:4]) == (MEMBER_ID, b"\x89PNG")
    telegram.post_message("", new_chat_members=[build_user(99)])
    assert "didn't work" in (await telegram.run_command("/mood", by=99)).text  # has no messages to read


async def test_passive_completion_is_picked_by_author(telegram):
    await enable_listener(telegram, "Finish sentences")
    start_index, author_id = len(telegram.outputs), next(telegram.ids)
    telegram.post_message("I could really go for a...", by=author_id)
    offer = await telegram.wait_for_output(lambda output: "Stop offering" in output.labels, start_index)
    answer = await telegram.press_button(offer, "…", by=author_id)
    assert (answer.viewer_id, "I could really go for a" in answer.text) == (author_id, True)


async def test_listing_has_local_time_calendar_file_and_reminder_advice(telegram):
    await enable_listener(telegram, FOOD_LABEL)
    await wait_for_reaction(telegram, telegram.post_message(ANNOUNCEMENT))
    listing = await telegram.run_command("/food_list")
    assert "date_time" in {entity["type"] for entity in listing.payload["entities"]}
    await telegram.press_button(listing, "Add to calendar")
    assert any(output.file.startswith(b"BEGIN:VCALENDAR") for output in telegram.outputs[-3:])
    assert "press Start" in (await telegram.press_button(listing, "Remind me")).text


async def test_supergroup_upgrade_keeps_settings_and_listings(telegram):
    telegram.create_group(-next(telegram.ids), "group")
    await enable_listener(telegram, FOOD_LABEL)
    await wait_for_reaction(telegram, telegram.post_message(ANNOUNCEMENT))
    telegram.upgrade_group()
    assert "Room 181" in (await telegram.run_command("/food list")).text
    await wait_for_reaction(
        telegram, telegram.post_message("Free donuts in Room 9 right now, come grab some!")
    )


async def test_bot_removal_deletes_group_data(telegram):
    await enable_listener(telegram, FOOD_LABEL)
    await wait_for_reaction(telegram, telegram.post_message(ANNOUNCEMENT))
    telegram.set_bot_status("kicked")
    telegram.set_bot_status("member")
    assert "Room 181" not in (await telegram.run_command("/food list")).text
    assert f"⬜ {FOOD_LABEL}" in "".join((await telegram.run_command("/settings", by=ADMIN_ID)).labels)


async def test_redelivered_and_unparsable_updates_are_skipped(telegram):
    start_index = len(telegram.outputs)
    telegram.post_message("/sentiment I love this", ephemeral=True)
    telegram.updates.append(telegram.updates[-1])
    telegram.send_update(message={"message_id": "not a number"})
    await telegram.wait_for_output(lambda output: "Positive" in output.text, start_index)
    await telegram.run_command("/help")
    assert sum("Positive" in output.text for output in telegram.outputs[start_index:]) == 1


async def test_rate_limited_reply_is_sent_after_retry_after(telegram):
    telegram.inject_failure("sendMessage", ApiError(429, "Too Many Requests", retry_after=1).build_response)
    start_time = asyncio.get_running_loop().time()
    assert "Positive" in (await telegram.run_command("/sentiment I love this")).text
    assert asyncio.get_running_loop().time() - start_time >= 1


async def test_polling_outage_leaves_other_platforms_running(multiplatform_bot, telegram):
    telegram.inject_failure("getUpdates", ApiError(502, "Bad Gateway").build_response, count=2)
    await telegram.run_command("/help")  # ends the current poll
    assert (
        "Positive" in (await multiplatform_bot.discord.run_command("sentiment", {"text": "I love it"})).text
    )
    assert "Positive" in (await telegram.run_command("/sentiment I love this")).text


async def test_document_is_downloaded_unless_too_large(telegram):
    document, caption = (
        telegram.upload_document("notes.txt", b"hello"),
        "/trending messages: 5",
    )  # starts no job
    answer = await telegram.run_command("", caption=caption, document=document | {"file_size": 13 << 20})
    assert "the limit is 12 MB" in answer.text
    assert "Option messages" in (await telegram.run_command("", caption=caption, document=document)).text
    assert telegram.list_requests("getFile") == [{"file_id": document["file_id"]}]


async def test_subscriber_and_pinned_board_receive_new_listing(telegram):
    await enable_listener(telegram, FOOD_LABEL)
    user_id = next(telegram.ids)
    assert "press Start" in (await telegram.run_command("/food_subscribe", by=user_id)).text
    telegram.open_private_chat(user_id)
    await telegram.run_command("/food_subscribe", by=user_id)
    await telegram.run_command("/food_pin", by=ADMIN_ID)
    start_index = len(telegram.outputs)
    telegram.post_message(ANNOUNCEMENT)
    for viewer_id in (user_id, None):
        await telegram.wait_for_output(
            lambda output, viewer_id=viewer_id: output.viewer_id == viewer_id and "Room 181" in output.text,
            start_index,
        )


async def test_time_zone_prompt_lists_announcement_that_needed_it(telegram):
    await enable_listener(telegram, FOOD_LABEL)
    start_index = len(telegram.outputs)
    message = telegram.post_message("Free pizza tomorrow at 5pm in Room 77, everyone is welcome!")
    question = await telegram.wait_for_output(lambda output: "Set time zone" in output.labels, start_index)
    prompt = await telegram.press_button(question, "Set time zone", by=ADMIN_ID)
    assert "Room 77" in (await telegram.answer_prompt(prompt, "Chicago")).text
    await wait_for_reaction(telegram, message)
