from search.messages import Message
from search.models import Index, Job

HTMX = {"HX-Request": "true"}
PROBLEM = Message("The file is <cursed>.").to_json()


def test_polling_stops_when_nothing_is_pending(olive, notes):
    notes.jobs.create(source="a.md")
    assert "every 1s" in olive.get("/c/notes/jobs/", headers=HTMX).text
    notes.jobs.update(status="done")
    assert "every 1s" not in olive.get("/c/notes/jobs/", headers=HTMX).text


def test_failures_name_their_cause_and_can_be_retried_or_cleared(olive, notes):
    kept = notes.jobs.create(source="a.md", status="failed", problem=PROBLEM, text="Words.")
    notes.jobs.create(source="b.exe", status="failed", problem=PROBLEM)
    html = olive.get("/c/notes/").text
    assert (html.count("The file is &lt;cursed&gt;."), html.count(">Retry<")) == (2, 1)
    olive.post("/c/notes/jobs/retry/", {"job": kept.pk})
    olive.post("/c/notes/jobs/dismiss/")
    assert [(job.source, job.status) for job in Job.objects.all()] == [("a.md", "read")]


def test_a_failed_rebuild_is_shown(olive, notes):
    Index.objects.create(collection=notes, format=1, state="failed", problem=PROBLEM)
    assert "could not be rebuilt" in olive.get("/c/notes/documents/").text


def test_wrong_user_or_method(olive, reader, notes):
    notes.jobs.create(source="unfinished.md")
    assert "unfinished.md" not in reader.get("/c/notes/").text
    assert reader.get("/c/notes/jobs/").status_code == reader.post("/c/notes/jobs/dismiss/").status_code == 403
    assert olive.get("/c/notes/jobs/retry/").status_code == 405
