"""The glossary through the API."""

from feedback import refresh
from tests.feedback.driving import edited, on, run_of

GLOSSARY = "/api/v1/collections/notes/glossary/"
PTO = "How much PTO do I get?"


def define(api, term, meaning):
    reply = api.post(GLOSSARY, {"term": term, "meaning": meaning})
    assert reply.status_code == 201, reply.content
    return reply.json()


def listed(api, query=""):
    return api.get(GLOSSARY + query).json()["results"]


def proposed(api, collection):
    refresh.refresh(collection.pk)
    return {entry["term"]: entry["meaning"] for entry in listed(api, "?state=proposed")}


def pinned(api, question, source, **fields):
    run = run_of(api, question, depth="fast", **fields)
    return edited(api, run, on(run, source, "pin"))


def reworded(api, question, text):
    return edited(api, run_of(api, question, depth="fast"), {"op": "rewrite_subquery", "subquery": "q1", "text": text})
