import httpx
from django.conf import settings
from django.db import connection


def test_a_real_server_is_healthy_and_serves_bundled_scripts(server):
    with httpx.Client(base_url=server, trust_env=False) as client:
        assert client.get("/healthz").json() == {"status": "ok"}
        assert client.get("/static/django_htmx/django-htmx.js").status_code == 200
        assert client.get("/healthz", headers={"Host": "elsewhere.example"}).status_code == 400


def test_unhealthy_without_the_database(client, monkeypatch, tmp_path):
    monkeypatch.setitem(connection.settings_dict, "HOST", str(tmp_path))
    assert client.get("/healthz").status_code == 503


def test_pages_carry_security_headers(client, db):
    headers = client.get("/accounts/login/").headers
    assert headers["Content-Security-Policy"].startswith("default-src 'self';")
    assert headers["X-Content-Type-Options"] == "nosniff"
    assert headers["X-Frame-Options"] == "DENY"


def test_the_language_can_be_chosen(client, db):
    response = client.post("/language/", {"language": "zh-hans", "next": "/accounts/login/"}, follow=True)
    assert response.headers["Content-Language"] == "zh-hans"
    assert client.cookies[settings.LANGUAGE_COOKIE_NAME].value == "zh-hans"
    client.cookies.clear()
    assert client.get("/accounts/login/").headers["Content-Language"] == "en"
