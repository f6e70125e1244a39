import gzip
import socket
import ssl
import subprocess
import threading
import time

import httpx
import pytest

from search.http import fetching
from search.http.addresses import Allowance
from search.ingest import paths, reading
from search.messages import Problem

MB = 1 << 20


def fetch(url, seconds=30, **options):
    return fetching.fetch(url, most=MB, seconds=seconds, **options)


@pytest.fixture
def lookups(monkeypatch):
    """Names under .test are the loopback address. They are resolved here, and each look-up is listed."""
    real, asked = socket.getaddrinfo, []

    def resolve(host, *rest, **options):
        if (host := host.decode() if isinstance(host, bytes) else host).endswith(".test"):
            asked.append(host)
            host = "127.0.0.1"
        assert host == "127.0.0.1"
        return real(host, *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    return asked


def test_a_private_address_gets_no_request(site, settings, lookups):
    settings.WHETSTONE_FETCH_ALLOW = Allowance()
    for host in ("127.0.0.1", "inside.test"):
        with pytest.raises(Problem, match=f"{host} is a private address"):
            fetch(f"http://{host}:{site.server_port}/")
    assert site.log == []


@pytest.mark.parametrize(("allowed", "operators"), [("open.test", False), ("", True)])
def test_each_redirect_is_checked(site, settings, lookups, allowed, operators):
    settings.WHETSTONE_FETCH_ALLOW = Allowance.parse(allowed)
    site.pages = {"/": (302, {"Location": "/b"}, ""), "/b": (302, {"Location": f"{site.url}/c"}, ""), "/c": "Inside"}
    with pytest.raises(Problem, match="private"):
        fetch(f"http://open.test:{site.server_port}/", operators=operators)
    assert [path for path, _ in site.log] == ["/", "/b"]


def test_it_connects_to_what_it_checked_and_verifies_the_name(site, lookups, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key", tmp_path / "certificate"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=open.test"
    named = ["-addext", "subjectAltName=DNS:open.test", "-keyout", key, "-out", certificate]
    subprocess.run([*command.split(), *named], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    monkeypatch.setattr(fetching, "_tls", lambda: ssl.create_default_context(cafile=certificate))
    with type(site)() as secure:
        secure.socket = context.wrap_socket(secure.socket, server_side=True)
        secure.pages["/"] = lambda request: request.headers["Host"]
        threading.Thread(target=secure.serve_forever, args=[0.01], daemon=True).start()
        assert fetch(f"https://open.test:{secure.server_port}/").data.decode() == f"open.test:{secure.server_port}"
        assert lookups == ["open.test"]
        with pytest.raises(Problem, match="CERTIFICATE_VERIFY_FAILED"):
            fetch(f"https://other.test:{secure.server_port}/")
        secure.shutdown()


def test_only_an_operators_own_download_takes_the_proxy(site, lookups, monkeypatch):
    address = f"http://open.test:{site.server_port}/"
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setenv("http_proxy", site.url)
    site.pages = {"/": "direct", address: "proxied"}
    assert (fetch(address, operators=True).data, fetch(address).data) == (b"proxied", b"direct")


GZIP = {"Content-Encoding": "gzip"}
REFUSED = {
    "long": ((200, {}, bytes(MB + 1)), "larger than the limit of 1 MB"),
    "announced": ((200, {"Content-Length": str(10**12)}, ""), "larger than"),
    "packed": ((200, GZIP, gzip.compress(bytes(5 * MB))), "larger than"),
    "cut": ((200, GZIP, gzip.compress(b"Ducks")[:-6]), "cut short"),
    "short": ((200, {"Content-Length": "9"}, "Ducks"), "could not be downloaded"),
    "loop": ((302, {"Location": "/"}, ""), "redirects more than 10"),
    "scheme": ((302, {"Location": "about:blank"}, ""), "must start with http|could not be downloaded"),
}


@pytest.mark.parametrize("kind", REFUSED)
def test_replies_past_a_limit_are_refused(site, kind):
    site.pages["/"], cause = REFUSED[kind]
    with pytest.raises(Problem, match=cause):
        fetch(site.url)


def test_headers_that_never_end_run_out_of_time(site):
    def drip(request):
        request.wfile.write(b"HTTP/1.1 200 OK\r\nX: ")
        while True:
            request.wfile.write(b"x")
            time.sleep(0.02)

    site.pages["/"] = drip
    with pytest.raises(Problem, match="too long"):
        fetch(site.url, seconds=0.2)


@pytest.mark.parametrize(
    ("text", "encoding", "label"),
    [
        ("Ёж", "koi8-r", "KOI8-R"),  # too short to detect
        ("镕基", "gbk", "gb2312"),
        ("It’s £5", "cp1252", "iso-8859-1"),
        ("It won’t cost €40", "utf-8", "iso-8859-1"),
        ("北京", "utf-16", "utf-8"),
        ("It won’t", "utf-8", "no-such-charset"),
    ],
)
def test_text_is_unpacked_and_read_as_its_header_says(db, site, text, encoding, label):
    headers = GZIP | {"Content-Type": f"text/plain; charset={label}"}
    site.pages["/a"] = (200, headers, gzip.compress(text.encode(encoding)))
    (job,) = paths.jobs_from(f"{site.url}/a", print)
    reading.parse(job, lambda: None)
    assert (job.filename, job.text) == ("a.txt", text)


@pytest.mark.parametrize(
    ("path", "media_type", "data", "filename"),
    [
        ("/a.docx", "application/zip", b"PK", "a.docx"),
        ("/a.docx", "application/msword", b"PK", "a.docx"),
        ("/a.csv", "application/vnd.ms-excel", b"a,b", "a.csv"),
        ("/a.pptx", "application/vnd.ms-powerpoint", b"PK", "a.pptx"),
        ("/a.ipynb", "application/json", b"{}", "a.ipynb"),
        ("/a.xhtml", "application/xml", b"<html>", "a.xhtml"),
        ("/a.py", "text/plain", b"pass", "a.py"),
        ("/a.md", "text/html", b"<html>", "a.md.html"),
        ("/export", "application/zip", b"PK", "export.zip"),
        ("/get.php", "application/msword", b"", "get.php.doc"),
        ("/page.php", "text/html", b"<p>", "page.php.html"),
        ("/page.php", "text/plain", b"Open at nine", "page.php.txt"),
        ("/page.pl", "", b"\n<!DOCTYPE html>", "page.pl.html"),
        ("/", "text/plain", b"Open at nine", "example.rs.txt"),
    ],
)
def test_the_filename_tells_the_format(path, media_type, data, filename):
    reply = fetching.Reply(
        httpx.URL(f"https://example.rs{path}"), 200, httpx.Headers({"Content-Type": media_type}), data
    )
    assert reply.filename == filename
