import gzip
import io

from handlers.adapters.web.api.analyses import MAX_ROWS
from handlers.adapters.web.serialization import MAX_BODY_BYTES
from handlers.commands.registry import REGISTRY
from models.features import FEATURES
from services.inference.requester import current_requester

JSON_HEADERS = {"Content-Type": "application/json"}
TOPICS = "/api/analyses/topics"
TEXT = "Our team won the football match, so there is free pizza in room 12 today"


async def test_each_analysis_returns_its_serialized_result(client, services):
    assert (await (await client.get("/api/analyses")).json())["analyses"] == sorted(FEATURES)
    row = {"text": TEXT, "sent_at": "2027-03-01T09:00"}
    for name, analysis in REGISTRY.analyses.items():
        query = analysis.parse_query(row)
        expected = analysis.serialize_result(
            query, await services.analyzer.analyze_query(analysis.feature, query)
        )
        assert await (await client.post(f"/api/analyses/{name}", json=row)).json() == expected


async def test_expert_options_are_fields_of_the_row(client):
    response = await client.post("/api/analyses/sentiment", json={"text": "I love it", "engine": "vader"})
    assert (await response.json())["compound"] > 0.5


async def test_invalid_row_yields_an_error_at_its_index(client):
    rows = [{"text": TEXT}] * 20 + [
        {"text": " "},
        "text",
        {"text": "the goalkeeper saved a penalty \ud83d"},
    ]
    results = await (await client.post(TOPICS, json=rows)).json()
    assert [result.get("row") for result in results] == [None] * 20 + [21, 22, None]
    assert "blank" in results[20]["error"]
    assert results[0] == results[19] != results[22]
    assert results[22]["topics"][0]["label"] == "Sports"


async def test_full_queue_fails_the_whole_batch(client, monkeypatch):
    monkeypatch.setattr("services.inference.batch_queue.MAX_QUEUED", 1)
    response = await client.post(TOPICS, json=[{"text": f"{TEXT} {number}"} for number in range(8)])
    assert (response.status, response.headers["Retry-After"]) == (503, "1")


async def test_malformed_body_is_rejected_with_an_error_message(client):
    for body in (b"", b"{", b"\xff\xfe\xfd", b"[" * 200_000, b"7", b"{}"):
        response = await client.post(TOPICS, data=body, headers=JSON_HEADERS)
        assert response.status == 400
        assert (await response.json())["error"].endswith(".")


async def test_oversized_body_is_rejected_in_every_transfer_encoding(client):
    oversized_body = b" " * (MAX_BODY_BYTES + 1)

    async def iter_chunks():
        yield oversized_body

    responses = [
        await client.post(TOPICS, json=[{}] * (MAX_ROWS + 1)),
        await client.post(TOPICS, data=io.BytesIO(oversized_body), headers=JSON_HEADERS),
        await client.post(TOPICS, data=iter_chunks(), headers=JSON_HEADERS),
        await client.post(
            TOPICS, data=gzip.compress(oversized_body), headers=JSON_HEADERS | {"Content-Encoding": "gzip"}
        ),
    ]
    for response in responses:
        assert response.status == 413
        assert "the limit is" in (await response.json())["error"]


async def test_unknown_feature_lists_the_known_ones(client):
    response = await client.post("/api/analyses/weather", json={})
    assert response.status == 404
    assert "sentiment, topics" in (await response.json())["error"]


async def test_model_work_is_attributed_to_each_visitor(create_client, services, monkeypatch):
    requesters, analyze_query = [], services.analyzer.analyze_query

    async def record_requester(*arguments):
        requesters.append(current_requester.get())
        return await analyze_query(*arguments)

    monkeypatch.setattr(services.analyzer, "analyze_query", record_requester)
    bodies = {TOPICS: {"text": TEXT}, "/api/completions": {"text": TEXT}}
    bodies["/api/messages"] = {"message": {"id": "1", "text": TEXT}}
    user_ids = set()
    for client in (create_client(), create_client()):
        for path, body in bodies.items():
            requesters.clear()
            await client.post(path, json=body)
            ((user_id, server_id),) = set(requesters)
            assert server_id == "web:local"
            user_ids.add(user_id)
    assert len(user_ids) == 2
