import pytest

from tests.contract.drivers import MANAGER, MEMBER, OPERATOR, Response, format_options
from tests.contract.scenarios import AdapterContract
from tests.fakes.telegram.server import ADMIN_ID, MEMBER_ID, OPERATOR_ID

USER_IDS = {MEMBER: MEMBER_ID, MANAGER: ADMIN_ID, OPERATOR: OPERATOR_ID}


class TelegramDriver:
    platform, has_deletion_events, has_share_action = "telegram", False, True

    def __init__(self, bot):
        self.bot, self._telegram = bot, bot.telegram

    async def run_command(self, name, arguments=None, role=MEMBER):
        line = f"/{name} {format_options(arguments)}"
        return self._convert_output(await self._telegram.run_command(line, by=USER_IDS[role]))

    async def click_control(self, response, label, values=None, role=MEMBER):
        """A menu is a button per choice, which is labelled with the value in its own words."""
        output = response.native
        if values is not None:
            heading_index = next(index for index, text in enumerate(output.labels) if label in text)
            (value,) = values
            label = next(text for text in output.labels[heading_index + 1 :] if value in text)[2:]
        return self._convert_output(await self._telegram.press_button(output, label, by=USER_IDS[role]))

    async def submit_form(self, response, values, role=MEMBER):
        """Answers the prompts in the order of `values`."""
        output = response.native
        for value in values.values():
            output = await self._telegram.answer_prompt(output, value)
        return self._convert_output(output)

    async def post_message(self, text):
        return self._telegram.post_message(text)

    async def edit_message(self, message, text):
        self._telegram.edit_message(message, text)

    def has_reaction(self, message):
        return self._telegram.reactions.get((message["chat"]["id"], message["message_id"]))

    def can_notify(self, response):
        return bool(response.native.mentions)

    @staticmethod
    def _convert_output(output):
        urls = [entity["url"] for entity in output.payload.get("entities", ()) if "url" in entity]
        text = "\n".join([output.text.replace("/admin_", "/admin "), *urls])
        return Response(text, output.viewer_id is not None, output.labels, output.is_prompt, output)


@pytest.fixture
def driver(multiplatform_bot, telegram):
    return TelegramDriver(multiplatform_bot)


class TestTelegramContract(AdapterContract):
    pass
