"""The inbox: what needs an owner."""

from collections.abc import Sequence

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.db.models import Min
from django.db.models.functions import Coalesce
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from feedback.debug import missing
from feedback.fixes import sources
from feedback.inbox import items, ranking, settling
from feedback.models import Fix, InboxItem, InboxSettlement
from feedback.pages.inbox_form import SettleForm
from feedback.pages.presenters.inbox import with_candidates
from search import access, limits
from search.models import Collection, Role
from search.pages.requests import number, page, signed_in, text_parameter

PAGE_ITEMS = 10
_RECENT = 10
_JUST_SETTLED = "just_settled"


@page("GET")
def inbox(request: HttpRequest, slug: str) -> HttpResponse:
    collection = access.collection(request.user, slug, Role.OWNER)
    rows = Paginator(ranking.ranked(collection), PAGE_ITEMS).get_page(request.GET.get("page"))
    settlements = InboxSettlement.objects.filter(item__collection=collection).order_by("-pk")
    named = settlements.annotate(question=Coalesce(Min("entries__question"), Min("item__stale_fix__question")))
    recent, latest = list(named.exclude(question=None)[:_RECENT]), request.session.pop(_JUST_SETTLED, None)
    found = items.load(signed_in(request), collection, list(rows))
    context = {
        "collection": collection,
        "rows": rows,
        "items": with_candidates(signed_in(request), collection, found),
        "current": next((one for one in found if one.id == number(request.GET.get("item"))), next(iter(found), None)),
        "recent": recent,
        "restricted": _restricted(recent),
        "just_settled": next((settlement for settlement in recent if settlement.pk == latest), None),
    }
    return render(request, "inbox/page.html", context)


@page("GET", "POST")
def item(request: HttpRequest, slug: str, item_id: int) -> HttpResponse:
    """One item, with a search for other passages. A POST settles it, and leads to the item that takes its place."""
    collection = access.collection(request.user, slug, Role.OWNER)
    stored = InboxItem.objects.filter(collection=collection, pk=item_id).first()
    if request.method != "POST":
        return _item_page(request, collection, item_id)
    form, place = SettleForm(request.POST), _place(collection, item_id)
    try:
        decision = form.decision()
        if not stored:
            raise ValidationError(_("This has been settled already."))
        request.session[_JUST_SETTLED] = settling.settle(signed_in(request), stored, decision).pk
    except ValidationError as error:
        return _item_page(request, collection, item_id, error.messages[0])
    return _go_to(collection, place)


@page("POST")
def undo(request: HttpRequest, slug: str, settlement_id: int) -> HttpResponse:
    collection = access.collection(request.user, slug, Role.OWNER)
    if not (settlement := InboxSettlement.objects.filter(item__collection=collection, pk=settlement_id).first()):
        return redirect("inbox", slug)  # it has been undone already
    try:
        settling.undo(settlement)
    except ValidationError as error:
        messages.error(request, error.messages[0])
        return redirect("inbox", slug)
    return _go_to(collection, _place(collection, settlement.item_id))


def _restricted(settlements: Sequence[InboxSettlement]) -> list[InboxSettlement]:
    """Those that made a fix which is kept from some readers."""
    made = Fix.objects.filter(pk__in=[pk for settlement in settlements for pk in settlement.fixes])
    narrowed = {fix.pk for fix in made if sources.is_restricted(fix)}
    return [settlement for settlement in settlements if narrowed.intersection(settlement.fixes)]


def _place(collection: Collection, item_id: int) -> int:
    return next((at for at, demand in enumerate(ranking.ranked(collection)) if demand.item == item_id), 0)


def _go_to(collection: Collection, place: int) -> HttpResponse:
    """The query opens that item, and the fragment scrolls to it."""
    if not (ranked := ranking.ranked(collection)):
        return redirect("inbox", collection.slug)
    place = min(place, len(ranked) - 1)
    query = {"item": ranked[place].item} | ({"page": place // PAGE_ITEMS + 1} if place >= PAGE_ITEMS else {})
    return redirect(reverse("inbox", args=[collection.slug], query=query, fragment=f"item-{ranked[place].item}"))


def _item_page(request: HttpRequest, collection: Collection, item_id: int, error: str = "") -> HttpResponse:
    """After an error it has all that was typed, even if the item is gone."""
    found = items.load(signed_in(request), collection, ranking.ranked(collection, pk=item_id))
    shown, words = next(iter(found), None), text_parameter(request)[: limits.QUESTION_CHARS]
    if shown and shown.answer and words:
        traces = missing.trace(access.run(request.user, shown.answer.run), words)
        shown.passages = [items.InboxPassage.from_passage(one.passage, one.step == "cited") for one in traces]
    shown, candidates = next(iter(with_candidates(signed_in(request), collection, found, words)), (None, []))
    context: dict[str, object] = {
        "collection": collection,
        "item": shown,
        "candidates": candidates,
        "words": words,
        "error": error,
        "typed": request.POST,
    }
    if error:
        context["cites"] = [number(pk) for pk in request.POST.getlist("cites")]
        context["unticked"] = set(request.POST.getlist("shown")) - set(request.POST.getlist("ticked"))
    return render(request, "inbox/item.html", context, status=400 if error else 200)
