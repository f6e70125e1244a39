import asyncio

import httpx

from whetstone.http.load_shedding import shed_load


def test_requests_past_the_limit_are_turned_away_and_streams_do_not_count():
    async def scenario():
        arrived, answer, end, backlog = asyncio.Queue(), asyncio.Event(), asyncio.Event(), []

        async def site(scope, receive, send):
            while (message := await receive()).get("more_body"):
                pass
            if message["type"] == "http.disconnect":
                return
            if scope["path"] == "/slow":
                arrived.put_nowait(None)
                await answer.wait()
            await send({"type": "http.response.start", "status": 200, "headers": []})
            if scope["path"] == "/slow":
                arrived.put_nowait(None)
                await end.wait()
            await send({"type": "http.response.body", "body": b""})

        transport = httpx.ASGITransport(shed_load(site, 2, lambda: len(backlog)))
        async with httpx.AsyncClient(transport=transport, base_url="http://site") as client:
            slow = [asyncio.create_task(client.post("/slow", content=b"x")) for _ in range(2)]
            await arrived.get(), await arrived.get()
            refusal = await client.post("/quick")
            assert (refusal.status_code, refusal.headers["retry-after"]) == (503, "2")
            assert "too busy" in refusal.json()["detail"]
            assert "too busy" in (await client.post("/v1/chat/completions")).json()["error"]["message"]
            assert "<p>The server" in (await client.get("/quick", headers={"Accept": "text/html"})).text
            assert (await client.get("/healthz")).status_code == 200

            answer.set()
            await arrived.get(), await arrived.get()
            assert (await client.post("/quick")).status_code == 200
            backlog += "two", "searches"
            assert [(await ask("/quick")).status_code for ask in (client.post, client.get)] == [503, 200]
            end.set()
            assert [(await each).status_code for each in slow] == [200, 200]

    asyncio.run(scenario())
