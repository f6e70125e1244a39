"""The benchmarks of a whole installation. They share one `whetstone up` on the test database."""

import io
import re
import zipfile
from contextlib import nullcontext, redirect_stdout

import pytest
from django.conf import settings as test_settings
from django.core.management import call_command
from django.db import connection
from django.utils import timezone

from benchmarks import cluster, crashes, download, fuzzing, installation, shop
from search.collections import actions
from search.models import Collection
from tests.benchmarks.output import claims
from whetstone.accounts.actions import ensure_user


class SharedSite(installation.Installation):
    """Every machine is this one, and whatever is to be started is running already."""

    url = ""

    def machine(self, name):
        return self

    def up(self, command="up"):
        return self.url

    def start(self, *arguments):
        return None if self.started else super().start(*arguments)

    def output(self, *arguments, **settings):
        if settings:
            return super().output(*arguments, **settings)
        with redirect_stdout(printed := io.StringIO()):
            call_command(*arguments)
        return printed.getvalue().strip()


def skip_the_manual():
    """A start indexes it until the owner has signed in."""
    owner = ensure_user("owner")
    owner.last_login = timezone.now()
    owner.save()


@pytest.fixture(scope="module")
def running(embedded_services, django_db_setup, django_db_blocker):
    postgres, valkey = embedded_services
    settings = {
        "WHETSTONE_DATABASE_URL": postgres.url_of(connection.settings_dict["NAME"]),
        "WHETSTONE_BROKER_URL": valkey.url,
        "WHETSTONE_SECRET_KEY": str(test_settings.SECRET_KEY),
        "WHETSTONE_URL": cluster.SITE,
        "WHETSTONE_LOG_FORMAT": "json",
        "WHETSTONE_RATE_LIMIT": "100000",
        "WHETSTONE_FETCH_ALLOW": "127.0.0.1",
    }
    with django_db_blocker.unblock():
        skip_the_manual()
    with installation.installation(**settings, **fuzzing.MODELS) as place:
        site = SharedSite(place.root, place.settings, place.started)
        site.url = installation.Installation.up(site)
        yield site


@pytest.fixture
def site(running, transactional_db, settings, resize, monkeypatch):
    """Gives a benchmark the shared site in place of its first installation."""
    settings.FILES_IN_DATABASE, settings.WHETSTONE_URL = True, cluster.SITE
    monkeypatch.setattr(running, "settings", dict(running.settings))
    running.tokens.clear()
    resize("shop", GOODS=shop.GOODS[-3:], TAUGHT=shop.GOODS[-2:])

    def site(name):
        waiting = [nullcontext(running)]
        resize(name, installation=lambda **own: waiting.pop() if waiting else installation.installation(**own))

    yield site
    for collection in Collection.objects.all():  # which stops their jobs
        actions.delete(collection)


@pytest.fixture
def first_release(monkeypatch, quick_tuning):
    """So few questions pass no gate, so the release that a training would make is added."""
    tune = shop.tune

    def twice(machine):
        machine.output("shell", "-v", "0", "-c", fuzzing.RELEASE.replace("plans", "shop"))
        tune(machine)

    monkeypatch.setattr(shop, "tune", twice)


def test_cluster(run, site, first_release, resize):
    """It comes first, since it reads the whole log."""
    site("cluster")
    resize("cluster", BATCHES=1, NOTES=2)
    output = run("cluster")
    assert claims(output, "FAIL") == ["a training asked of both runs once, and makes a release"]
    assert "[('done', None)]" in output and claims(output, "ok")[-1] == "doctor passes"


def test_federation(run, site, folder):
    site("federation")
    output = run("federation", folder, "--parts", 2, "--sample", 2, "--depth", "fast")
    assert "nDCG@10 1.000" in output and claims(output, "ok") == ["fast, random", "fast, topic"]


def test_load(run, site, folder, resize):
    site("load")
    resize("load", _USERS=2, _DOCUMENTS=8, _BATCH=1, _FLOOD=3, _THINKING=(0, 0))
    held = claims(run("load", folder, "--seconds", 1), "ok")
    assert sum("no errors" in claim for claim in held) == 2 and held[-1] == "the site answers afterwards"


def test_crashes(run, site, resize):
    site("crashes")
    resize("crashes", BUYERS=crashes.BUYERS[:2], TEMPLATES=1, BACKLOG=2, UNDER_WAY="SELECT true")
    output = run("crashes", "--only", "the web process")
    assert claims(output, "FAIL") == ["each release comes from one training"]
    assert {"work resumes after killing the web process", "doctor passes"} < set(claims(output, "ok"))


def test_restoring(run, site, first_release, resize):
    site("restoring")
    resize("restoring", PAUSE=600)
    skip_the_manual()
    output = run("restoring", "--once")
    assert not claims(output, "FAIL") and {"the same answers", "the same balances"} < set(claims(output, "ok"))


def test_download(run, site, tmp_path, monkeypatch):
    version = re.search(r"^filelock==(\S+)", (download.ROOT / "requirements.lock").read_text(), re.MULTILINE)[1]
    with zipfile.ZipFile(tmp_path / f"filelock-{version}-py3-none-any.whl", "w") as wheel:
        about = f"filelock-{version}.dist-info"
        wheel.writestr(f"{about}/METADATA", f"Metadata-Version: 2.1\nName: filelock\nVersion: {version}\n")
        wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\n")
        wheel.writestr("filelock.py", "#" * 2_000_000)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    site("download")
    output = run("download", "--tiny")
    assert "2 MB  filelock 2" in output and "postgresql" in output and len(claims(output, "ok")) == 2


def test_fuzzing(run, site, resize):
    site("fuzzing")
    resize("fuzzing", AWKWARD={}, COMPARED=["Team"])
    output = run("fuzzing", "--probe", "/pinned/{id}/")
    assert not claims(output, "FAIL") and "no 5xx" in claims(output, "ok")


def test_latency(run, site, folder, resize):
    site("latency")
    resize("latency", _RESTING=0.2)
    output = run("latency", folder, "--questions", 1, "--users", 2, "--seconds", 0, "--pause", 0)
    figures = dict(re.findall(r"^(.+): ([\d.]+)$", output, re.MULTILINE))
    assert len(figures) == 12 and all(float(figure) > 0 for figure in figures.values())
