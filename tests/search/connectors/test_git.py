import io
import logging
import os
import socket
import threading

import pytest
from django.core.exceptions import PermissionDenied, ValidationError
from django.core.management import call_command
from rest_framework.test import APIClient

from search import parsers
from search.connectors import actions, syncing
from search.connectors.git import connector, repository, transport, unpacking
from search.connectors.models import Source
from search.connectors.reports import report
from search.http.addresses import Allowance
from search.models import Role
from tests.search.connectors.conftest import Site
from tests.search.connectors.repositories import Repo
from tests.tabs import Tab, field

FILES = {"README.md": "Hello", "docs/ferry.md": "At nine", "docs/渡轮 #1.txt": "九点"}
TOKEN = "glpat-swordfish"


def named(files):
    return {f"handbook/{name}": text for name, text in files.items()}


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "handbook", FILES)


@pytest.fixture
def add(notes, operator, repo, site):
    return lambda location="", **options: actions.add(notes, operator, location or repo.serve(site), "git", **options)


@pytest.fixture
def elsewhere():
    with Site() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("host", ["partial", "whole", "version 0", "local", "bare"])
def test_it_follows_the_default_branch(host, repo, add, sync, notes):
    repo.protocol = "" if host == "version 0" else repo.protocol
    repo.git("config", "uploadpack.allowFilter", str(host == "partial"))
    if host == "bare":
        (repo.root.parent / "handbook.git").symlink_to(repo.root / ".git")
    source = add({"local": str(repo.root), "bare": f"{repo.root}.git"}.get(host, ""))
    assert sync(source) == named(FILES), source.error
    ferry = notes.documents.get(text="At nine").pk

    repo.commit({"README.md": None, "docs/ferry.md": None, "boats.md": "At nine", "docs/渡轮 #1.txt": "十点"})
    (repo.root / "draft.md").write_text("Not committed")
    assert sync(source) == named({"boats.md": "At nine", "docs/渡轮 #1.txt": "十点"})
    assert notes.documents.get(source="handbook/boats.md").pk == ferry
    assert notes.documents.get(source="handbook/README.md").withdrawal == "vanished"
    assert (source.status, source.commit, source.removed) == ("synced", repo.id_of("HEAD"), 1)


def test_only_what_changed_is_downloaded(repo, add, sync):
    sync(source := add(paths=["docs/"]))
    assert repo.id_of("HEAD:README.md") not in repo.take_wanted()
    actions.sync_now(source)
    sync(source)
    assert (repo.take_wanted(), source.changed) == (set(), 0)
    repo.commit({"docs/ferry.md": "At ten"})
    sync(source)
    assert (repo.take_wanted(), source.changed) == ({repo.id_of("HEAD"), repo.id_of("HEAD:docs/ferry.md")}, 1)


def test_rewritten_history_and_sha256(tmp_path, site, add, sync):
    repo = Repo(tmp_path / "new/handbook", {"a.md": "One"}, "sha256")
    repo.commit({"a.md": "Two"})
    assert sync(source := add(repo.serve(site))) == named({"a.md": "Two"}), source.error
    repo.git("reset", "--hard", "HEAD~")
    assert sync(source) == named({"a.md": "One"})


def test_other_options_apply_without_a_new_commit(repo, add, sync):
    repo.git("checkout", "-b", "release/2")
    repo.commit({"README.md": "Two"})
    repo.git("checkout", "trunk")
    sync(source := add())
    actions.update(source, paths=["*.md", "!docs"])
    assert sync(source) == named({"README.md": "Hello"})
    actions.update(source, branch="release/2")
    assert sync(source) == named({"README.md": "Two"})
    actions.update(source, branch="release")
    assert sync(source) == named({"README.md": "Two"}) and "no branch “release”" in source.error
    actions.update(source, branch="", paths=["none/"])
    assert sync(source) == sync(source) == {} and "no file" in source.error


def test_links_follow_the_branch(repo, add, sync, notes):
    source = add(forge="gitlab")
    for branch in ("trunk", "main"):
        repo.git("branch", "-M", branch)
        actions.sync_now(source)
        syncing.take_turn(source.pk, 60)
        url = notes.jobs.get(source="handbook/docs/ferry.md").url
        assert url == f"{source.location.removesuffix('.git')}/-/blob/{branch}/docs/ferry.md"


def test_sync_now_brings_back_what_was_deleted(add, sync, notes):
    sync(source := add())
    notes.documents.filter(text="Hello").delete()
    assert len(sync(source)) == 2
    actions.sync_now(source)
    assert sync(source) == named(FILES) and source.changed == 1


def test_a_sync_goes_on_from_turn_to_turn(repo, add, sync, monkeypatch):
    monkeypatch.setattr(connector, "_BATCH", 2)
    monkeypatch.setattr(connector, "_TURN_FACTOR", 0)
    source = add(str(repo.root))
    assert syncing.take_turn(source.pk, 0) == 0 and source.entries.count() == 2
    repo.commit({"README.md": "Later"})
    assert sync(source, 0) == named(FILES | {"README.md": "Later"})


def test_only_regular_visible_files_are_read(repo, add, sync, tmp_path):
    (tmp_path / "outside.md").write_text("Outside")
    (repo.root / "link.md").symlink_to(tmp_path / "outside.md")
    odd = {"d/" * 300 + "deep.md": "Deep", os.fsdecode(b"caf\xe9.md"): "Latin"}
    repo.commit({".github/a.md": "A", "node_modules/b.md": "B", "rows.jsonl": "{}", "empty.md": "", "c.png": "C"} | odd)
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{repo.id_of('HEAD')},module.md")
    repo.git("commit", "-m", "Add a submodule")
    documents = sync(source := add())
    assert sorted(documents.values()) == sorted([*FILES.values(), "Deep", "Latin"])
    assert all(name.startswith("handbook/") for name in documents) and not report(source).failed


def test_lfs_pointers_and_oversized_files_are_listed_and_not_read(repo, add, sync, monkeypatch):
    sync(source := add(str(repo.root)))
    monkeypatch.setattr(parsers, "MAX_FILE_BYTES", 1000)
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'a' * 64}\nsize 12345\n"
    repo.commit({"README.md": pointer, "docs/ferry.md": "x" * 1001})
    assert list(sync(source).values()) == ["九点"]
    lfs, large = sorted(report(source).faults, key=lambda fault: fault.name)
    assert "Git LFS" in lfs.error and "larger than" in large.error


@pytest.mark.parametrize(
    ("module", "limit", "value", "error"),
    [
        (transport, "MOST_BYTES", 100, "download is larger"),
        (transport, "MOST_SECONDS", 0, "too long"),
        (unpacking, "MOST_BYTES", 100, "unpacks to more"),
        (unpacking, "MOST_SECONDS", 0, "Unpacking the repository took"),
        (repository, "MOST_ENTRIES", 2, "files and folders"),
        (connector, "MOST_FILES", 1, "Narrow the paths"),
        (connector, "LISTING_SECONDS", -1, "Listing the repository took"),
    ],
)
def test_limits(module, limit, value, error, add, sync, monkeypatch):
    monkeypatch.setattr(module, limit, value)
    assert sync(source := add()) == {} and error in source.error


def test_a_pack_is_unpacked_within_a_limit_on_memory(repo, add, sync, monkeypatch):
    repo.commit({"zeros.txt": bytes(60 << 20)})
    monkeypatch.setattr(unpacking.limits, "MAX_MEMORY_BYTES", 64 << 20)
    source = add(paths=["*.md"])
    assert sync(source) and not source.error
    actions.update(source, paths=[])
    assert len(sync(source)) == 2 and "more than 64 MB of memory" in source.error


def test_a_host_in_trouble_withdraws_nothing(repo, site, add, sync):
    sync(source := add())
    repo.commit({"README.md": None})
    refs, packs = site.pages
    advertisement = {"Content-Type": "application/x-git-upload-pack-advertisement"}

    def spoil(change):
        def answer(request):
            status, headers, body = repo._answer(request)
            return status, headers, change(body) if b"want " in request.body else body

        return answer

    for path, reply, error in [
        (refs, (404, {}, ""), "no repository at this address"),
        (refs, (503, {}, ""), "503"),
        (refs, "<h1>Sign in</h1>", "does not answer as a Git repository"),
        (refs, (200, advertisement, "nonsense"), "Git"),
        (packs, spoil(lambda body: body[:-60]), "Git host failed"),
        (packs, spoil(lambda body: body.replace(b"PACK", b"JUNK")), "damaged"),
    ]:
        repo.serve(site)
        site.pages[path] = reply
        assert sync(source) == named(FILES) and error in source.error


def test_an_empty_repository(tmp_path, site, add, sync):
    source = add(Repo(tmp_path / "new").serve(site))
    assert sync(source) == {} and "is empty" in source.error


def test_a_private_address_is_refused_by_name_and_after_a_redirect(
    repo, site, elsewhere, add, sync, settings, monkeypatch
):
    real = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda _host, *rest, **options: real("127.0.0.1", *rest, **options))
    settings.WHETSTONE_FETCH_ALLOW = Allowance.parse("open.test")
    private = repo.serve(elsewhere)
    site.pages["*"] = (302, {"Location": f"{private}/info/refs?service=git-upload-pack"}, "")
    moved = f"http://open.test:{site.server_port}/moved"
    for location in (private, f"http://inside.test:{elsewhere.server_port}/named", moved):
        assert sync(source := add(location)) == {} and "private address" in source.error
    assert site.log and not elsewhere.log


def test_a_token_is_sent_to_its_own_host_only(repo, site, elsewhere, add, sync):
    repo.password = TOKEN
    source = add(f"{site.url}/old/handbook")
    site.pages["*"] = (301, {"Location": f"{repo.serve(site)}/info/refs?service=git-upload-pack"}, "")
    assert sync(source) == {} and "Give a token" in source.error
    actions.update(source, token="wrong")
    assert sync(source) == {} and "refused the token" in source.error
    actions.update(source, token=f"tess:{TOKEN}")
    assert sync(source) == named(FILES) and repo.requests[-1][0] == f"tess:{TOKEN}"

    site.pages["*"] = (301, {"Location": f"{repo.serve(elsewhere)}/info/refs?service=git-upload-pack"}, "")
    repo.requests.clear()
    sync(source)
    assert "is not sent the token" in source.error
    repo.password = ""
    repo.commit({"new.md": "New"})
    assert "handbook/new.md" in sync(source) and {credentials for credentials, _ in repo.requests} == {""}


def test_a_token_is_never_shown(repo, site, notes, operator, client, sync, settings, caplog):
    caplog.set_level(logging.DEBUG)
    repo.password = TOKEN
    (api := APIClient()).force_authenticate(operator)
    made = api.post("/api/v1/collections/notes/sources/", {"location": repo.serve(site), "token": TOKEN})
    assert made.json().items() >= {"kind": "git", "has_token": True, "minutes": 15}.items()
    source = Source.objects.get()
    assert sync(source) == named(FILES)

    echo = f"ERR {TOKEN} is revoked\n"
    result = {"Content-Type": "application/x-git-upload-pack-result"}
    site.pages["/team/handbook.git/git-upload-pack"] = (200, result, f"{len(echo) + 4:04x}{echo}0000")
    sync(source)
    assert "is revoked" in source.error
    client.force_login(operator)
    pages = [client.get(f"/c/notes/synced/{path}").text for path in ("", f"{source.pk}/")]
    pages.append(client.post("/c/notes/synced/", {"kind": "git", "token": TOKEN}).text)
    shown = "".join([made.text, caplog.text, *pages])
    assert TOKEN not in shown + str(Source.objects.values().get()) and source.credentials not in shown

    settings.SECRET_KEY = "another machine's"
    assert sync(source) == named(FILES) and "Enter it again" in source.error


@pytest.mark.parametrize(
    ("location", "options", "culprit"),
    [
        ("git@git.test:team/handbook.git", {}, "location"),
        ("file:///srv/handbook", {}, "location"),
        ("ext::sh", {}, "location"),
        ("https://tess:secret@git.test/handbook.git", {}, "location"),
        ("https://git.test/handbook?private_token=secret", {}, "location"),
        ("https://git.test/", {}, "location"),
        ("https://[/handbook", {}, "location"),
        ("/no/such/repository", {}, "location"),
        ("http://git.test/handbook", {"token": TOKEN}, "token"),
        ("https://git.test/handbook", {"token": "a\nb"}, "token"),
        ("https://git.test/handbook", {"branch": "a..b"}, "branch"),
        ("https://git.test/handbook", {"paths": ["a"] * 51}, "paths"),
    ],
)
def test_mistakes_are_refused(location, options, culprit, notes, operator):
    with pytest.raises(ValidationError) as refusal:
        actions.add(notes, operator, location, "git", **options)
    assert list(refusal.value.message_dict) == [culprit] and "secret" not in str(refusal.value)


def test_locations(notes, operator, repo):
    source = actions.add(notes, operator, "https://team@git.test/team/site/_git/handbook/")
    assert (source.kind, source.location) == ("git", "https://git.test/team/site/_git/handbook")
    for location in (str(repo.root), "https://git.test/other/handbook.git"):
        with pytest.raises(ValidationError, match="would clash"):
            actions.add(notes, operator, location)
    with pytest.raises(ValidationError, match="Only a Git repository"):
        actions.add(notes, operator, "https://git.test/team/wiki", token=TOKEN)


def test_only_operators_name_paths(notes, repo, django_user_model):
    notes.memberships.create(user=(owner := django_user_model.objects.create_user("mia")), role=Role.OWNER)
    for path in (repo.root, repo.root / "none"):
        with pytest.raises(PermissionDenied):
            actions.add(notes, owner, str(path), "git")


@pytest.mark.parametrize("link", [".git", ".git/objects", "gitdir", "alternates"])
def test_a_local_repository_cannot_lead_to_another(link, repo, add, sync, tmp_path):
    other = Repo(tmp_path / "other", {"pay.md": "Secret"})
    sync(source := add(str(repo.root)))
    (repo.root / ".git/refs/heads/trunk").write_text(other.id_of("HEAD"))
    if link == "alternates":
        (repo.root / ".git/objects/info/alternates").write_text(str(other.root / ".git/objects"))
    elif link == "gitdir":
        (repo.root / ".git").rename(tmp_path / "aside")
        (repo.root / ".git").write_text(f"gitdir: {other.root}/.git")
    else:
        (repo.root / link).rename(tmp_path / "aside")
        (repo.root / link).symlink_to(other.root / link)
    assert sync(source) == named(FILES) and "through a link" in source.error


def test_the_page_adds_one_and_keeps_or_forgets_its_token(notes, operator, client):
    client.force_login(operator)
    typed = {"location": "https://git.test/team/handbook", "paths": "docs/\r\n\r\n!*.txt", "token": TOKEN}
    Tab(client, "/c/notes/synced/", field("branch")).submit(kind="git", **typed)
    source = Source.objects.get()
    first, second = (Tab(client, f"/c/notes/synced/{source.pk}/", field("branch")) for _ in range(2))
    stored = Source.objects.values_list("branch", "paths", "credentials")
    assert stored.get() == ("", ["docs/", "!*.txt"], source.credentials) and source.has_token
    first.submit(paths="*.md")
    assert second.submit(branch="a b").status_code == 400
    second.submit(branch="main")
    assert stored.get() == ("main", ["*.md"], source.credentials)
    first.submit(forget_token="on")
    assert stored.get() == ("main", ["*.md"], "")


def test_the_command(transactional_db, repo, site, capsys, monkeypatch):
    repo.password, location = TOKEN, repo.serve(site, "/handbook")
    monkeypatch.setattr("sys.stdin", io.StringIO(f"{TOKEN}\n"))
    call_command("sources", "add", location, "--git", "--path=README.md", "--token-stdin", "--collection=c")
    assert f"synced   {location}: 1 documents" in capsys.readouterr().out
    call_command("sources", "remove", f"{location}/", "--collection=c")
    assert not Source.objects.exists()
