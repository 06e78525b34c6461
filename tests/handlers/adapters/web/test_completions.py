async def fetch_completions(client, text):
    return await (await client.post("/api/completions", json={"text": text})).json()


async def test_partial_word_is_completed(client):
    result = await fetch_completions(client, "🍕🍕 see you on mond")
    assert result["words"][0] == {"word": "Monday", "text": "🍕🍕 see you on Monday"}
    assert result["likeliest"].startswith("🍕🍕 see you on Monday")


async def test_next_word_is_suggested_after_a_complete_word(client):
    for draft in ("thank you very", "thank you very "):
        assert (await fetch_completions(client, draft))["likeliest"].startswith("thank you very much")


async def test_finished_word_gets_next_words_in_the_row(client):
    result = await fetch_completions(client, "I talked to the")
    assert all(word["text"].startswith("I talked to the ") for word in result["words"][:3])


async def test_correction_is_in_the_row_and_not_inline(client):
    result = await fetch_completions(client, "my best freind")
    assert result["words"][0] == {"word": "friend", "text": "my best friend"}
    assert result["likeliest"] == "my best freind"


async def test_profanity_is_not_suggested_even_masked(client):
    result = await fetch_completions(client, "what the fuc")
    assert not [word for word in result["words"] if "*" in word["word"] or "fuck" in word["word"]]
    assert "fuck" not in result["likeliest"]


async def test_non_english_draft_gets_no_suggestions(client):
    draft = "Ich habe heute leider keine Zeit, weil ich noch arbeiten muss und "
    assert await fetch_completions(client, draft) == {"words": [], "likeliest": draft}
