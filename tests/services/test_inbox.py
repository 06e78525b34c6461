from datetime import timedelta


async def test_inbox_delivers_each_message_once_and_only_to_its_recipient(services):
    inbox = services.inbox
    await inbox.add_message("web:a", "1", "first")
    await inbox.add_message("web:a", "1", "duplicate")
    await inbox.acknowledge_message({"web:b"}, "1")
    assert (await inbox.list_payloads({"web:a"}), await inbox.list_payloads({"web:b"})) == (["first"], [])
    await inbox.acknowledge_message({"web:a"}, "1")
    await inbox.add_message("web:a", "1", "retry after acknowledgement")
    assert await inbox.list_payloads({"web:a"}) == []


async def test_inbox_rows_are_deleted_with_user_data_and_after_retention(services, monkeypatch):
    for user_id in ("web:a", "web:b"):
        await services.inbox.add_message(user_id, "1", user_id)
    await services.delete_user_data("web:a")
    await services.inbox.delete_expired_messages()
    assert await services.inbox.list_payloads({"web:a", "web:b"}) == ["web:b"]
    monkeypatch.setattr("services.inbox.RETENTION", timedelta(seconds=-1))
    await services.inbox.delete_expired_messages()
    assert await services.inbox.list_payloads({"web:b"}) == []
