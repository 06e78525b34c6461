import pytest

from tests.contract.drivers import MANAGER, MEMBER, OPERATOR, Response, format_options
from tests.contract.scenarios import AdapterContract
from tests.fakes.slack.api import ADMIN_ID, MEMBER_ID, OPERATOR_ID
from tests.fakes.slack.rules import list_mentions

USER_IDS = {MEMBER: MEMBER_ID, MANAGER: ADMIN_ID, OPERATOR: OPERATOR_ID}


class SlackDriver:
    platform, has_deletion_events, has_share_action = "slack", True, True

    def __init__(self, bot):
        self.bot, self._slack = bot, bot.slack
        self.post_message, self.edit_message = bot.slack.post_message, bot.slack.edit_message
        self.delete_message, self.has_reaction = bot.slack.delete_message, bot.slack.has_reaction

    async def run_command(self, name, arguments=None, role=MEMBER):
        line = f"{name} {format_options(arguments)}"
        return self._convert_output(await self._slack.run_command(line, by=USER_IDS[role]))

    async def click_control(self, response, label, values=None, role=MEMBER):
        return self._convert_output(
            await self._slack.click_control(response.native, label, values, by=USER_IDS[role])
        )

    async def submit_form(self, response, values, role=MEMBER):
        return self._convert_output(await self._slack.submit_modal(response.native, values))

    def can_notify(self, response):
        return bool(list_mentions(response.native.payload))

    @staticmethod
    def _convert_output(output):
        return Response(output.text, output.viewer_id is not None, output.labels, output.is_modal, output)


@pytest.fixture
def driver(multiplatform_bot, slack):
    return SlackDriver(multiplatform_bot)


class TestSlackContract(AdapterContract):
    pass
