"""A document's text with a quote marked in it, and its original file."""

from uuid import UUID

from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from search import access
from search.core.passage import Passage
from search.models import Document, Run
from search.pages.presenters.authority import Authority
from search.pages.presenters.excerpts import excerpt, locate
from search.pages.requests import is_fragment, number, page, viewer

# A browser's PDF viewer is an embedded object, which the site's own policy forbids.
_PDF_POLICY = "default-src 'none'; object-src 'self'; frame-src 'self'"


@page("GET")
def document(request: HttpRequest, slug: str, document_id: int) -> HttpResponse:
    """`run` and `passage` name the cited passage, `from` and `to` the quote in it, `start` or `end` the window."""
    document = access.document(request.user, slug, document_id)
    opens, closes, start, end = (number(request.GET.get(name)) for name in ("from", "to", "start", "end"))
    run, passage = _cited_passage(request, document)
    quote = locate(document.text, passage, opens or 0, closes) if passage else None
    can_answer = run and _can_answer(document, run)
    will_reach = Authority(viewer(request), run).will_reach_from(document) if run and can_answer else ""
    context = {
        "collection": document.collection,
        "document": document,
        "excerpt": excerpt(document, quote, start, end),
        "run_id": run and run.pk,
        "will_reach": will_reach,
        "quote": quote,
        "quoted": document.text[quote.start : quote.end] if quote else "",
        "lost_quote": passage.text[opens:closes] if passage and not quote else "",
        "in_panel": is_fragment(request),
    }
    return render(request, "reader/_document.html" if is_fragment(request) else "reader/page.html", context)


@page("GET")
def original(request: HttpRequest, slug: str, document_id: int) -> FileResponse:
    """Only a PDF is shown in the browser. Anything else could run as a page of this site, so it is downloaded."""
    document = access.original(request.user, slug, document_id)
    try:
        file = document.file.open("rb")
    except (FileNotFoundError, ValueError):
        raise Http404(_("This document has no stored file.")) from None
    if document.suffix == ".pdf":
        kind, policy = "application/pdf", _PDF_POLICY
    else:
        kind, policy = "application/octet-stream", "default-src 'none'; sandbox"
    headers = {"Content-Security-Policy": policy, "X-Content-Type-Options": "nosniff"}
    name = " ".join(document.filename.split())
    return FileResponse(
        file, as_attachment=document.suffix != ".pdf", filename=name, content_type=kind, headers=headers
    )


def _can_answer(document: Document, run: Run) -> bool:
    return document.collection in run.searched and run.status != Run.Status.FAILED


def _cited_passage(request: HttpRequest, document: Document) -> tuple[Run | None, Passage | None]:
    """A link whose run has been deleted still opens the document."""
    try:
        run = access.run(request.user, UUID(request.GET.get("run", "")))
    except (ValueError, Http404):
        return None, None
    wanted = (number(request.GET.get("passage")), document.pk)
    passages = (item.passage for item in run.record.evidence or ())
    return run, next((passage for passage in passages if (passage.id, passage.document) == wanted), None)
