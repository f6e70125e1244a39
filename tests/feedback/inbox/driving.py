from tests.feedback.driving import edited, run_of
from tests.feedback.fixes.driving import WIFI

INBOX = "/api/v1/collections/notes/inbox/"
PAGE = "/c/notes/inbox/"
TORTOISE = "Who feeds the tortoise?"


def disliked(api, question=WIFI, **fields):
    return edited(api, run_of(api, question, **fields), {"op": "rate", "value": -1})


def wordings(item):
    return [wording["question"] for wording in item["wordings"]]


def passage(item, source):
    return next(each["id"] for each in item["passages"] if each["source"] == source)


def settle(api, item, action, **fields):
    return api.post(f"{INBOX}{item['id']}/settlements/", {"action": action, **fields})


def settled(api, item, action, **fields):
    reply = settle(api, item, action, **fields)
    assert reply.status_code == 201, reply.content
    return reply.json()


def undo(api, settlement):
    return api.delete(f"{INBOX}settlements/{settlement['id']}/").status_code
