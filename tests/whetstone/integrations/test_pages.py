from urllib.parse import quote_plus

from django.test import Client
from lxml import etree

from search.models import Run
from search.runs import execution

TYPED = {"Sec-Fetch-Site": "none"}


def test_the_address_bar_asks_what_was_typed_and_nothing_else(make_collection, owner, member, settings, monkeypatch):
    monkeypatch.setattr(execution, "start", execution.execute)  # so that no thread outlives the test
    make_collection(slug="notes"), make_collection(slug="plans")
    settings.WHETSTONE_URL, browser = "http://testserver", Client()
    reply = browser.get("/opensearch.xml")
    assert reply["Content-Type"] == "application/opensearchdescription+xml"
    template = etree.fromstring(reply.content).find("{*}Url[@type='text/html']").get("template")

    def find(words, headers=TYPED):
        return browser.get(template.replace("{searchTerms}", quote_plus(words)), headers=headers)

    assert find("Who?").url.startswith("/accounts/login/?next=/find/")
    browser.force_login(owner)
    assert 'href="/opensearch.xml"' in browser.get("/c/notes/").text
    assert find("Q&A 问题?", {"Sec-Fetch-Site": "cross-site"}).url == f"/c/notes/?q={quote_plus('Q&A 问题?')}"
    assert find("Who?", TYPED | {"Sec-Purpose": "prefetch"}).status_code == 403
    assert find("x" * 2001).url.startswith("/c/notes/?q=") and not Run.objects.exists()
    assert (
        find("@plans Q&A 问题?").url == f"/runs/{Run.objects.get(collection__slug='plans', question='Q&A 问题?').pk}/"
    )
    page = browser.get("/connect/").text
    assert "http://testserver/v1" in page and "<code>plans</code>" in page

    browser.force_login(member("otto"))
    assert find("@plans Who?").url == "/" and "plans" not in browser.get("/connect/").text
