import pytest

from search.messages import Problem
from whetstone.runtime import addresses


def test_a_database_url_keeps_its_options_and_decodes_its_password():
    assert addresses.parse_database_url("postgres://ada:p%40ss@db.example:6543/notes?sslmode=require") == {
        "ENGINE": "django.db.backends.postgresql",
        "NAME": "notes",
        "USER": "ada",
        "PASSWORD": "p@ss",
        "HOST": "db.example",
        "PORT": "6543",
        "OPTIONS": {"connect_timeout": 5, "sslmode": "require"},
    }


@pytest.mark.parametrize("url", ["mysql://ada:hunter2@db/notes", "postgres://ada:hunter2@db", "hunter2"])
def test_a_bad_database_url_is_refused_without_being_repeated(url):
    with pytest.raises(Problem, match="WHETSTONE_DATABASE_URL must look like") as raised:
        addresses.parse_database_url(url)
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("valkey://:pw@broker:6379/1", "redis://:pw@broker:6379/1"),
        ("rediss://broker/0", "rediss://broker/0?ssl_cert_reqs=required"),
        ("unix:///run/valkey.sock", "redis+socket:///run/valkey.sock"),
    ],
)
def test_broker_urls(url, expected):
    assert addresses.parse_broker_url(url) == expected


@pytest.mark.parametrize(
    ("url", "origin"),
    [("https://Search.Example.com:443/", "https://search.example.com"), ("http://[::1]:8080", "http://[::1]:8080")],
)
def test_a_public_url_becomes_an_origin(url, origin):
    assert addresses.parse_public_url(url) == origin


@pytest.mark.parametrize("url", ["search.example.com", "https://example.com/search", "https://example.com:port"])
def test_a_bad_public_url_is_refused(url):
    with pytest.raises(Problem, match="WHETSTONE_URL"):
        addresses.parse_public_url(url)


@pytest.mark.parametrize("text", ["0", "65536", "-1", "80.5", ""])
def test_a_bad_port_is_refused(text):
    with pytest.raises(Problem, match="--port must be a number from 1 to 65535"):
        addresses.parse_port(text, "--port")


@pytest.mark.parametrize(("host", "url"), [("0.0.0.0", "http://127.0.0.1:81"), ("::", "http://[::1]:81")])
def test_a_server_on_every_interface_is_linked_by_loopback(host, url):
    assert addresses.local_url(host, 81) == url
