"""A collection with one of everything, all of it about a secret."""

import re
from datetime import timedelta

from django.contrib.auth.models import Group
from django.core.files.uploadedfile import SimpleUploadedFile

from agents.models import Proposal, Review
from agents.review import queue
from feedback.fixes import curating, drafts
from feedback.models import Case, Event, Fix, GlossaryEntry, InboxEntry, InboxItem, InboxSettlement, Release, Training
from search.collections import actions as collections
from search.ingest import worker
from tests.feedback.driving import edited, on, run_of

# Its text, its title, and its file's name. No request holds any of them.
SECRET = re.compile("zebrafinch|nightjar|kestrel", re.IGNORECASE)
SOURCE = "board/kestrel.md"
TEXT = "# Nightjar\n\nThe Oslo office will be sold to Zebrafinch Holdings. The Oslo office has a price of 70 million."
QUESTION = "Who will the Oslo office be sold to?"
BASE = "/api/v1/collections/notes/"


def plant(collection, api, **fields):
    reply = api.post(
        f"{BASE}documents/",
        {"file": SimpleUploadedFile("kestrel.md", TEXT.encode()), "source": SOURCE, **fields},
        format="multipart",
    )
    assert reply.status_code == 202, reply.content
    worker.drain(collection.pk, 600)
    return collection.documents.get(source=SOURCE)


def use_everything(collection, api, search="Oslo harbour"):
    """Someone who sees the secret asks, follows up, corrects every stage, and publishes a template."""
    first = run_of(api, QUESTION)
    sentence = next(each for each in first["answer"]["sentences"] if SECRET.search(each["text"]))
    rewritten = {"op": "rewrite_sentence", "sentence": sentence["id"], "text": "Zebrafinch is buying it."}
    mended = edited(api, first, rewritten)
    pinned = edited(api, mended, on(mended, SOURCE, "pin"), {"op": "add_subquery", "text": search})
    follow_up = run_of(api, "And for what price?", session=first["session"], depth="fast")
    unedited = run_of(api, "What is the price of the Oslo office?", depth="fast")
    draft = api.get(f"/api/v1/runs/{pinned['id']}/draft/").json() | {"title": "Sales"}
    template = api.post(f"/api/v1/runs/{pinned['id']}/draft/", draft).json()["id"]
    published = api.put(f"/api/v1/templates/{template}/publication/", {"visibility": "collection", "version": 1})
    assert published.status_code == 200, published.content
    queue.hurry(collection.pk, timedelta(hours=1))
    return [each["id"] for each in (pinned, first, follow_up, unedited)], template


def _disliked_item(collection, run):
    event = Event.objects.filter(collection=collection).first()
    asked = {"collection": collection, "user": event.user, "question": QUESTION}
    return InboxEntry.objects.create(
        **asked,
        **dict.fromkeys(("created", "compared"), event.created),
        item=InboxItem.objects.create(collection=collection),
        case=Case.objects.create(**asked, family=event.family),
        event=event,
        run_id=run,
        reason="disliked",
        vector=[1],
    ).item


def names_in(collection, run, template):
    """A value for each name in the routes. Each is of something that exists, and is the collection's or its owner's."""
    owner, document = collection.owner, collection.documents.get(source=SOURCE)
    group, _ = Group.objects.get_or_create(name="board")
    collections.add_group(collection, group.name)
    collections.invite(collection)
    review = Review.objects.filter(collection=collection).first()
    made = {"review": review, "edit_data": [], "reason_data": {"template": "Nightjar"}, "confidence": 1}
    source = collection.sources.create(kind="folder", location="/nowhere/kestrel", minutes=60, paused=True)
    cited = drafts.Finder(collection).cite_all([drafts.NamedSource(source=SOURCE, quote="70 million")])
    verified = curating.add(owner, collection, ["How much is the sale worth?"], "", cited)
    # What a training leaves behind: from now on the owner's corrections guide other people's searches.
    Training.objects.create(collection=collection, status="done", upto=2**40, report_data={"verdict": "too_little"})
    # Its event stands, so the proposal is listed until the next refresh.
    pin = Event.objects.standing().filter(collection=collection, kind="pin").first()
    words = {"term": "ZH", "key": "zh", "meaning": "Zebrafinch Holdings", "documents": [document.pk]}
    proposed = GlossaryEntry.objects.create(collection=collection, state="proposed", event=pin, **words)
    stale = Fix.objects.create(
        collection=collection, shared=True, kind="written", question=QUESTION, text=TEXT, stale=True
    )
    InboxItem.objects.create(collection=collection, stale_fix=stale)
    item = _disliked_item(collection, run)
    return {
        "slug": collection.slug,
        "model": collection.slug,
        "username": collection.memberships.first().user.username,
        "author": owner.username,
        "name": group.name,
        "kind": "sft",
        "key": verified.wordings.get().key,
        "provider_id": "sso",
        "secret": "guessed",
        "content_type_id": 1,
        "object_id": owner.pk,
        "invitation_id": collection.invitations.get().pk,
        "jobs/id": collection.jobs.get(source=SOURCE).pk,
        "feedback/id": Event.objects.filter(collection=collection).first().pk,
        "proposals/id": Proposal.objects.create(**made, stage="plan").pk,
        **dict.fromkeys(("pinned/id", "answers/id"), verified.pk),
        **dict.fromkeys(("item_id", "inbox/id"), item.pk),
        **dict.fromkeys(
            ("settlement_id", "settlements/id"), InboxSettlement.objects.create(item=item, action="verify").pk
        ),
        "reports/id": 1,
        **dict.fromkeys(
            ("number", "release"), Release.objects.create(collection=collection, number=1, state="waiting").number
        ),
        **dict.fromkeys(("entry_id", "glossary/id"), proposed.pk),
        **dict.fromkeys(("run_id", "runs/id"), run),
        **dict.fromkeys(("template", "template_id", "templates/id"), template),
        **dict.fromkeys(("document_id", "documents/id"), document.pk),
        **dict.fromkeys(("source_id", "sources/id"), source.pk),
        **dict.fromkeys(("token_id", "tokens/id"), owner.tokens.first().pk),
        **dict.fromkeys(("restriction_id", "restrictions/id"), collection.restrictions.first().pk),
    }


def asking(run):
    """The routes that name their collection or run in the body, each with such a request."""

    def tool(name, **arguments):
        return {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}

    return [
        ("/api/v1/runs/", {"collection": "notes", "question": QUESTION}),
        ("/api/v1/runs/", {"collections": ["notes"], "question": QUESTION}),
        ("/v1/chat/completions", {"model": "notes,notes", "messages": [{"role": "user", "content": QUESTION}]}),
        ("/mcp", tool("search", collections=["notes"], query=QUESTION)),
        ("/v1/chat/completions", {"model": "notes", "messages": [{"role": "user", "content": QUESTION}]}),
        ("/mcp", tool("search", collection="notes", query=QUESTION)),
        ("/mcp", tool("ask", collection="notes", question="And for what price?", follows=run)),
        ("/mcp", tool("give_feedback", run=run, edits=[{"op": "rate", "value": 1}])),
    ]
