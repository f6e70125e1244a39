import asyncio

import httpx
import pytest
from django.core.asgi import get_asgi_application

from whetstone.http.request_size import limit_request_size

MOST = 3 << 20


def post(content):
    async def request():
        transport = httpx.ASGITransport(limit_request_size(get_asgi_application(), MOST))
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as client:
            return await client.post("/api/v1/nowhere", content=content)

    return asyncio.run(request())


@pytest.mark.parametrize(("size", "status"), [(MOST, 404), (MOST + 1, 413)])
def test_a_declared_size(size, status):
    assert post(b"x" * size).status_code == status


def test_an_undeclared_size_is_cut_off_at_the_limit():
    sent = []

    async def megabytes():
        for number in range(50):
            sent.append(number)
            yield b"x" * (1 << 20)

    reply = post(megabytes())
    assert (reply.status_code, len(sent)) == (413, 4) and "2 MB" in reply.json()["detail"]


def test_a_nul_in_the_address_is_a_400(client):
    assert client.delete("/api/v1/collections/a/members/a%00b/").status_code == 400
    assert client.get("/history/?q=%00").status_code == 400
