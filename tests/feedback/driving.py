"""Asking and editing through the API."""

STAFF = "How many people work in the Oslo office?"


def run_of(api, question=STAFF, **fields):
    reply = api.post("/api/v1/runs/", {"collection": "notes", "question": question, **fields})
    assert reply.status_code == 201, reply.content
    return reply.json()


def edited(api, run, *edits):
    reply = api.post(f"/api/v1/runs/{run['id']}/edits/", {"edits": edits})
    assert reply.status_code == 201, reply.content
    return reply.json()


def undone(api, run):
    reply = api.post(f"/api/v1/runs/{run['id']}/undo/")
    assert reply.status_code == 201, reply.content
    return reply.json()


def on(run, source, op, **fields):
    return {"op": op, "passage": item(run, source)["passage"], **fields}


def item(run, source):
    return next(each for each in run["evidence"] if each["source"] == source)


def order(run):
    return [each["source"] for each in run["evidence"]]


def kept(run):
    return [each["source"] for each in run["evidence"] if each["kept"]]


def events(api, query=""):
    return api.get(f"/api/v1/collections/notes/feedback/{query}").json()["results"]
