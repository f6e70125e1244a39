import gzip
import time
from email.utils import formatdate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from search.connectors import actions, crawling, links, syncing
from search.connectors import robots as connectors_robots
from search.connectors.reports import report
from search.http.addresses import Allowance
from search.messages import Problem


def linking(*paths):
    return "".join(f'<a href="{path}">{path}</a>' for path in paths)


def sitemap(kind, item, *addresses):
    items = "".join(f"<{item}><loc> {each} </loc></{item}>" for each in addresses)
    return f'<{kind} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{items}</{kind}>'


@pytest.fixture
def source(site, notes, operator):
    site.pages = {"/": linking("a", "b"), "/a": linking("c"), "/b": "B", "/c": "C"}
    return actions.add(notes, operator, site.url, rate=6000)


def test_a_second_crawl_is_conditional_and_follows_changes(site, source, sync):
    assert sync(source).keys() == {"", "a", "b", "c"}
    site.log.clear()
    site.pages["/c"] = "New"
    del site.pages["/b"]
    assert sync(source) == {"": linking("a", "b"), "a": linking("c"), "c": "New"}
    assert site.log[2:] == [("/", 304), ("/a", 304), ("/b", 404), ("/c", 200)]
    assert (source.status, source.changed, source.removed) == ("synced", 1, 1)
    site.pages["/a"] = "No link"
    assert sync(source).keys() == {"", "a"}


def test_robots_sitemaps_scope_and_depth(site, notes, operator, sync):
    listed = sitemap("urlset", "url", f"{site.url}/docs/listed", f"{site.url}/outside")
    others = (
        "one#top",
        "one?utm_source=x",
        "secret",
        "old",
        "unlisted",
        "copy",
        "rows",
        "logo.png",
        "/outside",
        "about:x",
    )
    site.pages = {
        "/robots.txt": f"User-agent: *\nDisallow: /docs/secret\nSitemap: {site.url}/maps.xml",
        "/maps.xml": sitemap("sitemapindex", "sitemap", f"{site.url}/map.xml.gz"),
        "/map.xml.gz": (200, {"Content-Type": "application/gzip"}, gzip.compress(listed.encode())),
        "/docs": (301, {"Location": "/docs/"}, ""),
        "/docs/": linking(*others) + '<a rel="nofollow" href="spam">x</a>',
        "/docs/one": linking("two"),
        "/docs/copy": linking("two"),
        "/docs/old": (301, {"Location": "/docs/secret"}, ""),
        "/docs/unlisted": '<meta name="robots" content="noindex">Hidden',
        "/docs/rows": (200, {"Content-Type": "application/zip"}, "PK"),
        "*": lambda request: request.path,
    }
    source = actions.add(notes, operator, f"{site.url}/docs", depth=1, rate=6000)
    assert sync(source).keys() == {"/", "/one", "/listed"}
    assert {path for path, _ in site.log} == site.pages.keys() - {"*"} | {"/docs/listed"}


TROUBLE = {
    "down": ({"*": (503, {}, "")}, "robots.txt could not be read"),
    "app down": ({"/robots.txt": "", "*": (502, {}, "")}, "502"),
    "all missing": ({}, "404"),
    "notice everywhere": ({"*": "Back soon"}, ""),
    "sign-in": ({"/robots.txt": "", "/login": "Sign in", "*": (302, {"Location": "/login"}, "")}, ""),
    "shut": ({"/robots.txt": "User-agent: *\nDisallow: /"}, "does not allow"),
    "busy": ({"/robots.txt": "", "*": (429, {"Retry-After": "0"}, "")}, "stopped answering"),
    "password everywhere": ({"*": (401, {}, "")}, "401"),
    "crawler banned": ({"*": (403, {}, "")}, "403"),
}


@pytest.mark.parametrize("kind", TROUBLE)
def test_a_site_in_trouble_deletes_nothing(site, source, sync, kind):
    before = sync(source)
    site.pages, cause = TROUBLE[kind]
    assert sync(source).keys() >= before.keys()
    assert cause in source.error and source.removed == 0


def test_after_a_failure_only_pages_that_are_said_to_be_gone_go(site, source, sync):
    sync(source)
    site.pages = {"/": linking("hub"), "/hub": (500, {}, ""), "/a": "Still here", "/c": "C"}
    assert sync(source).keys() == {"", "a", "c"}
    assert [(fault.name, "500" in fault.error) for fault in report(source).faults] == [(f"{site.url}/hub", True)]


@pytest.mark.parametrize("status", [401, 403])
@pytest.mark.parametrize("is_linked", [True, False])
def test_a_page_that_is_now_forbidden_leaves(site, source, sync, status, is_linked):
    sync(source)
    site.pages["/b"] = (status, {}, "")
    if not is_linked:  # and a failure keeps pages that are merely unlinked
        site.pages |= {"/": linking("a", "hub"), "/hub": (500, {}, "")}
    assert sync(source, seconds=0).keys() == {"", "a", "c"}
    assert (source.status, source.removed) == ("synced", 1)
    site.pages |= {"/": linking("a", "b"), "/b": "B"}
    assert sync(source).keys() == {"", "a", "b", "c"}


@pytest.mark.parametrize("status", [401, 403])
def test_a_site_that_shuts_the_crawler_out_halfway_deletes_nothing(site, source, sync, status):
    before = sync(source)

    def ban(request):
        site.pages = {"*": (status, {}, "")}
        return site.pages["*"]

    site.pages["/b"] = ban
    assert sync(source) == before
    assert "stopped answering" in source.error and source.removed == 0


@pytest.mark.parametrize("status", [429, 503])
@pytest.mark.parametrize("path", ["/", "/a", "/sitemap.xml"])
def test_a_page_that_keeps_asking_for_a_retry_fails_alone(site, source, sync, path, status):
    before = sync(source)
    site.pages |= {path: (status, {"Retry-After": "0"}, ""), "/c": "New"}
    assert sync(source, seconds=0) == before | {"c": "New"}
    assert site.log.count((path, status)) == 3 and source.status == "synced"
    assert [(fault.name, str(status) in fault.error) for fault in report(source).faults] == [(site.url + path, True)]


def test_each_page_that_is_busy_for_a_moment_is_tried_again(site, source, sync):
    replies = {path: iter([(503, {"Retry-After": "0"}, "")] * 2 + [page]) for path, page in site.pages.items()}
    site.pages = dict.fromkeys(replies, lambda request: next(replies[request.path]))
    assert sync(source).keys() == {"", "a", "b", "c"} and not report(source).faults


def test_a_broken_section_does_not_end_the_crawl_of_a_site_that_answers(site, source, sync):
    site.pages |= {"/": linking(*(f"broken/{number}" for number in range(12)), "a"), "*": (500, {}, "")}
    site.pages["/robots.txt"] = ""
    assert sync(source).keys() == {"", "a", "c"} and source.status == "synced"


def test_a_retry_after_date_ends_the_turn(site, source):
    site.pages["/"] = (503, {"Retry-After": formatdate(time.time() + 500, usegmt=True)}, "")
    assert 100 < syncing.take_turn(source.pk, 60) <= 500
    assert site.log.count(("/", 503)) == 1


@pytest.mark.parametrize(
    ("headers", "kept"),
    [
        (["googlebot: noindex, nofollow"], {"", "a", "b", "c"}),
        (["googlebot: nofollow", "noindex"], {"", "b", "c"}),
        (["otherbot: noindex", "Whetstone: nofollow"], {"", "a", "b"}),
    ],
)
@pytest.mark.parametrize("status", [200, 304])
def test_only_robots_headers_for_this_crawler_count(site, source, sync, headers, kept, status):
    sync(source)
    site.pages["/a"] = (status, {"X-Robots-Tag": headers}, linking("c") if status == 200 else "")
    assert sync(source).keys() == kept


def test_a_crawl_at_its_limit_deletes_nothing(site, source, sync):
    sync(source)
    del site.pages["/a"]
    actions.update(source, pages=2)
    assert sync(source).keys() == {"", "a", "b", "c"} and "limit of 2 pages" in source.error


def test_a_killed_crawl_goes_on_where_it_was(site, source, sync, monkeypatch):
    real = crawling.Crawl._on_page

    def die_at_b(self, entry, reply):
        if entry.name.endswith("/b"):
            raise SystemExit
        return real(self, entry, reply)

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(crawling.Crawl, "_on_page", die_at_b)
        sync(source)
    site.log.clear()
    assert sync(source, seconds=0).keys() == {"", "a", "b", "c"}
    assert [path for path, _ in site.log] == ["/b", "/c"] and source.changed == 4


@pytest.mark.parametrize(("robots", "rate"), [("", 1), ("User-agent: Whetstone\nCrawl-delay: 60", 6000)])
def test_a_long_pause_ends_the_turn(site, source, robots, rate, monkeypatch):
    monkeypatch.setattr(connectors_robots.time, "time", lambda: 1000)
    site.pages["/robots.txt"] = robots
    actions.update(source, rate=rate)
    assert [syncing.take_turn(source.pk, 10) for _ in range(2)] == [60, 60]
    assert site.log == [("/robots.txt", 200)]


def test_a_private_site_is_refused_even_for_an_operator(site, source, sync, settings):
    settings.WHETSTONE_FETCH_ALLOW = Allowance()
    assert sync(source) == {} and "WHETSTONE_FETCH_ALLOW" in source.error and site.log == []


def test_a_page_of_two_sources_stays_while_one_has_it(site, source, sync, notes, operator):
    sync(source), sync(actions.add(notes, operator, f"{site.url}/c", rate=6000))
    actions.remove(source, keep_documents=False)
    assert [document.source for document in notes.documents.all()] == [f"{site.url}/c"]


@given(st.text("ab/.:?#&%@[]\\ \0é=", max_size=12), st.sampled_from(["", "http://", "//", "/"]))
def test_any_link_has_one_spelling_or_none(text, prefix):
    address = links.normal(prefix + text, "http://a/b/")
    assert not address or links.normal(address) == address
    assert all(each.startswith("http://a/b") for each in links.Scope("http://a/b/").pages([address], "http://a/"))


def test_a_sitemap_may_not_expand_or_nest():
    for data in (b'<!DOCTYPE urlset [<!ENTITY a "b">]><urlset/>', b"<urlset>" + b"<a>" * 300, b"<html/>"):
        with pytest.raises(Problem):
            links.in_sitemap(data, "")


def test_archives_feeds_and_code_are_not_documents(site, notes, sync):
    types = {"/export": "application/zip", "/feed": "text/xml", "/data": "application/json", "/a.py": "text/plain"}
    types |= {"/a.js": "text/javascript", "/page.php": "text/html"}
    site.pages = {path: (200, {"Content-Type": media_type}, path) for path, media_type in types.items()}
    site.pages["/"] = "".join(f'<a href="{path}">Link</a>' for path in types)
    source = notes.sources.create(kind="site", location=f"{site.url}/", minutes=60, rate=6000)
    assert set(sync(source)) == {"", "page.php"}
