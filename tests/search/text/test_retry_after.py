import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from search.text.retry_after import retry_after


def reply(value, status=503, date="Sun, 06 Nov 1994 08:49:00 GMT"):
    return status, httpx.Headers({"Retry-After": value, "Date": date}, "utf-8")


@pytest.mark.parametrize(
    ("value", "seconds"),
    [
        ("120", 120),
        ("Sun, 06 Nov 1994 08:49:37 GMT", 37),
        ("Sunday, 06-Nov-94 08:49:37 GMT", 37),
        ("Sun Nov  6 08:49:37 1994", 37),
        ("Sun, 06 Nov 1994 08:00:00 GMT", 0),
        ("Sun, 99 Nov 1994 08:49:37 GMT", None),
        ("soon", None),
        ("-1", None),
    ],
)
def test_seconds_or_a_date_by_the_servers_own_clock(value, seconds):
    assert retry_after(*reply(value)) == seconds


def test_without_the_servers_clock_ours_is_used():
    assert retry_after(*reply("Sun, 06 Nov 1994 08:49:37 GMT", date="")) == 0


def test_a_success_asks_for_no_retry():
    assert retry_after(*reply("120", status=200)) is None


@given(st.text(), st.text())
def test_any_header_gives_a_wait_or_none(value, date):
    assert (retry_after(*reply(value, date=date)) or 0) >= 0
