async def test_expired_offer_with_its_text_is_offered_again(chat):
    card = await chat.run_command(
        "food.take", offer_id="expired", text="Leftover pizza in Room 4, come get it"
    )
    assert "Free pizza" in (await chat.click_button(card, "Add to the board")).title
