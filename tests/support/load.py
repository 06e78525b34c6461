"""Traffic that a test keeps up during a fault, and checks afterwards."""

import asyncio
import itertools
import re
from collections import Counter
from contextlib import asynccontextmanager

from tests.fakes.discord.fixtures import DM_ID, MANAGER, create_person
from tests.support.board import format_timestamp, watch_for_food
from tests.support.waiting import wait_until

USER_COUNT, COMMANDS_PER_STEP = 4, 20
COMMAND_INTERVAL_SECONDS = 0.1  # per user; without a pause the traffic would starve low-priority jobs
EVENTS_PER_KIND = 5
_text_numbers, _room_numbers = itertools.count(), itertools.count(1000)


class CommandTraffic:
    def __init__(self):
        self.outcomes, self.is_stopping = Counter(), False

    async def wait_for_commands(self):
        """Wait until `COMMANDS_PER_STEP` more commands have completed."""
        expected_total = self.outcomes.total() + COMMANDS_PER_STEP
        await wait_until(lambda: self.outcomes.total() >= expected_total, 60)

    async def send_commands(self, discord, by, location):
        while not self.is_stopping:
            text = f"I love slice {next(_text_numbers)}"
            exchange = await discord.run_command("sentiment", {"text": text}, by=by, **location)
            first_responses = [reply for reply in exchange.replies if reply.kind in ("message", "defer")]
            is_answered_once = "Share" in exchange.labels and len(first_responses) == 1
            self.outcomes["answered" if is_answered_once else exchange.text] += 1
            await asyncio.sleep(COMMAND_INTERVAL_SECONDS)


@asynccontextmanager
async def run_under_load(discord, **location):
    """Send uncached commands from several users during the block, and assert that each is answered once."""
    traffic = CommandTraffic()
    async with asyncio.TaskGroup() as group:
        for number in range(USER_COUNT):
            group.create_task(traffic.send_commands(discord, create_person(number), location))
        await traffic.wait_for_commands()
        yield traffic
        await traffic.wait_for_commands()
        traffic.is_stopping = True
    print(f"Commands: {dict(traffic.outcomes)}")
    assert set(traffic.outcomes) == {"answered"}


class BoardTraffic:
    """Announcements, edits, deletions and reminders, each identified by a unique room."""

    def __init__(self, bot):
        self._bot, self._discord = bot, bot.discord
        self._announcements, self._rooms = {}, set()  # messages by room; every room ever announced

    async def prepare_board(self):
        await watch_for_food(self._discord)
        response = await self._discord.run_command("food publish", by=MANAGER)
        self._page_path = re.search(r"/board/[\w-]+", response.text)[0]
        self._reminder_room = await self._post_announcement("waffles")
        self._initial_rooms = [await self._post_announcement() for _ in range(2 * EVENTS_PER_KIND)]
        await self.wait_for_board()
        card = (await self._discord.run_command("food list", {"words": self._reminder_room})).message
        for number in range(EVENTS_PER_KIND):
            await self._discord.click_control(dict(card), "Remind me", by=create_person(number))

    async def send_events(self):
        """Send `EVENTS_PER_KIND` of each kind. Moving the reminded event to now makes its reminders due."""
        for edited_room, deleted_room in itertools.batched(self._initial_rooms, 2, strict=True):
            await self._post_announcement()
            await self._move_announcement(edited_room, hours_from_now=30)
            await self._discord.delete_message(self._announcements.pop(deleted_room))
        self._reminder_room = await self._move_announcement(self._reminder_room, hours_from_now=-0.1)

    async def wait_for_board(self):
        async def is_current():
            page = (await self._bot.fetch_page(self._page_path))[1]
            return {room for room in self._rooms if f"Room {room}" in page} == set(self._announcements)

        await wait_until(is_current, 60)

    async def verify_events(self):
        await self.wait_for_board()
        await wait_until(lambda: len(self._list_direct_messages()) >= EVENTS_PER_KIND, 60)
        assert len({message["nonce"] for message in self._list_direct_messages()}) == EVENTS_PER_KIND
        assert len(self._list_direct_messages()) == EVENTS_PER_KIND
        while self._announcements:
            await self._discord.delete_message(self._announcements.popitem()[1])
        await self.wait_for_board()

    def _list_direct_messages(self):
        messages = self._discord.list_sent_messages(DM_ID)
        return [message for message in messages if f"Room {self._reminder_room}" in str(message["embeds"])]

    def _create_text(self, food, hours_from_now):
        self._rooms.add(room := str(next(_room_numbers)))
        return room, f"Free {food} {format_timestamp(hours_from_now)} in Room {room}"

    async def _post_announcement(self, food="bagels"):
        room, text = self._create_text(food, 5)
        self._announcements[room] = await self._discord.post_message(text)
        return room

    async def _move_announcement(self, old_room, hours_from_now):
        room, text = self._create_text("waffles", hours_from_now)
        self._announcements[room] = self._announcements.pop(old_room)
        await self._discord.edit_message(self._announcements[room], text)
        return room


@asynccontextmanager
async def track_board(bot):
    """Yield traffic whose `send_events` the block calls during the fault, and assert that none is lost."""
    traffic = BoardTraffic(bot)
    await traffic.prepare_board()
    yield traffic
    await traffic.verify_events()
