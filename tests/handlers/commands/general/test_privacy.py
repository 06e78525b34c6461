from tests.support.chat import MANAGER, MEMBER


async def test_deletion_requires_confirmation_and_affects_only_the_invoking_user(chat):
    opt_outs = chat.services.opt_outs
    for user in (MEMBER, MANAGER):
        await opt_outs.add_opt_out(user.id, "next")

    question = await chat.click_button(await chat.run_command("privacy"), "Delete my data")
    assert await opt_outs.has_opt_out(MEMBER.id, "next")
    await chat.click_button(question, "Delete")

    assert not await opt_outs.has_opt_out(MEMBER.id, "next")
    assert await opt_outs.has_opt_out(MANAGER.id, "next")


async def test_privacy_cannot_be_disabled(chat):
    await chat.run_command("settings.commands", MANAGER, chosen=[])
    assert (await chat.run_command("privacy")).title == "What I keep"
