import json
import logging

import pytest
from django.db import connection
from prometheus_client.parser import text_string_to_metric_families

from search import tracing
from tests.feedback.driving import run_of
from whetstone.http import load_shedding
from whetstone.operations import logs
from whetstone.operations.metrics import totals
from whetstone.operations.models import Sample

SECRET = "When does the xyzzy ferry leave?"


def test_metrics_are_for_operators(client, api, owner, settings):
    for token in ("", "scraper"):
        settings.WHETSTONE_METRICS_TOKEN = token
        for given in ("", "Bearer ", "Bearer wrong", "Basic scraper"):
            assert client.get("/metrics", headers={"Authorization": given}).status_code == 401
    assert client.get("/metrics", headers={"Authorization": "Bearer scraper"}).status_code == 200
    assert api.get("/metrics").status_code == 401
    owner.is_staff = True
    owner.save()
    assert api.get("/metrics").status_code == 200


def test_metrics_add_up_over_processes_and_logs_name_the_run_but_neither_holds_words(
    notes, api, client, settings, caplog
):
    settings.WHETSTONE_METRICS_TOKEN = "scraper"
    totals.flush()
    Sample.objects.all().delete()
    Sample.objects.create(name="whetstone_runs", labels=["search", "fast", "answered"], value=5)  # another process's
    caplog.handler.setFormatter(logs.Json())
    with caplog.at_level(logging.INFO, "operations"):
        api.credentials(HTTP_X_REQUEST_ID="from-the-proxy")
        run = run_of(api, SECRET, depth="fast")
        api.get("/c/xyzzy/?q=xyzzy")
        api.generic("XYZZY", "/xyzzy")
    load_shedding.refused.send(None)

    text = client.get("/metrics", headers={"Authorization": "Bearer scraper"}).text
    found = {(s.name, *s.labels.values()): s.value for f in text_string_to_metric_families(text) for s in f.samples}
    assert found["whetstone_runs_total", "fast", "search", "answered"] == 6
    assert found["whetstone_http_requests_total", "POST", "/api/v1/runs/", "201"] == 1
    assert found["whetstone_http_request_seconds_bucket", "+Inf", "/api/v1/runs/"] == 1
    assert (found[("whetstone_documents",)], found[("whetstone_broker_up",)]) == (1, 1)
    assert found[("whetstone_http_refused_total",)] == 1
    ended, answered, *_ = map(json.loads, caplog.text.splitlines())
    assert (ended["run_id"], ended["request_id"], answered["request_id"]) == (run["id"], *["from-the-proxy"] * 2)
    assert "xyzzy" not in (text + caplog.text).lower()


def test_a_fault_in_a_run_is_logged_with_its_id(notes, api, caplog, monkeypatch):
    monkeypatch.setattr("search.runs.execution.build_pipeline", lambda *_, **__: 1 / 0)
    caplog.handler.setFormatter(logs.Json())
    reply = api.post("/api/v1/runs/", {"collection": "notes", "question": SECRET}, HTTP_X_REQUEST_ID="not\nan id")
    line = json.loads(caplog.text.splitlines()[0])
    assert (line["run_id"], line["request_id"]) == (str(notes.runs.get().pk), reply["X-Request-ID"])
    assert "ZeroDivisionError" in line["exception"] and "\n" not in line["request_id"] and tracing.current() == {}


@pytest.mark.parametrize(("accept", "kind"), [("*/*", "application/json"), ("text/html", "text/html")])
def test_a_lost_database_is_a_503(api, monkeypatch, tmp_path, accept, kind):
    connection.close()
    monkeypatch.setitem(connection.settings_dict, "HOST", str(tmp_path))
    reply = api.get("/api/v1/collections/" if accept == "*/*" else "/", HTTP_ACCEPT=accept)
    monkeypatch.undo()
    assert (reply.status_code, reply["Retry-After"]) == (503, "2") and reply["Content-Type"].startswith(kind)


def test_the_web_servers_own_log_of_addresses_is_off():
    access = logging.getLogger("uvicorn.access")
    assert not access.propagate and not access.isEnabledFor(logging.INFO)
