"""A profile in plain sentences. Nothing is named that the user may no longer see."""

from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db.models import Q
from django.utils.translation import gettext as _

from agents.models import Agent, Review
from agents.profile.observations import OPTIONS
from agents.schemas import Belief
from search import access
from search.models import Document
from search.pages.forms.asking import DEPTHS, FORMATS, LENGTHS


@dataclass(frozen=True)
class BeliefDescription:
    belief: Belief
    sentence: str
    state: str  # noted, hunch, firm, pinned or denied
    evidence: list[tuple[Review, str]]  # each with what the user did there

    @property
    def has_opposite(self) -> bool:
        return self.belief.kind not in (*OPTIONS, "adds") and bool(self.belief.sign)


def statements(user: User, agent: Agent) -> list[BeliefDescription]:
    rulings = agent.rulings
    beliefs = [*agent.profile.beliefs, *(ruling.belief for ruling in rulings.values() if ruling.denied)]
    readable = access.collections(user)
    hidden = access.hidden(user, _collections(beliefs))
    documents = Document.objects.filter(collection__in=readable).exclude(pk__in=hidden).only("title", "source")
    names = {f"document:{d.pk}": d.name for d in documents.filter(pk__in=_ids(beliefs, "document"))}
    searchable = set(readable.filter(pk__in=_ids(beliefs, "place")).values_list("pk", flat=True))
    for belief in (candidate for candidate in beliefs if candidate.kind == "place"):
        collection, _colon, name = belief.subject.partition(":")
        there = documents.filter(Q(source__startswith=name) | Q(url__icontains=name), collection=int(collection))
        names |= {belief.key: name} if int(collection) in searchable and (not hidden or there.exists()) else {}
    cited = Review.objects.filter(user=user, collection__in=readable).select_related("run").defer("run__record_data")
    reviews = cited.in_bulk({pk for belief in beliefs for pk in belief.evidence})
    listed = []
    for belief in (
        candidate for candidate in beliefs if candidate.key in names or candidate.kind not in ("place", "document")
    ):
        ruling = rulings.get(belief.key)
        state = ("denied" if ruling.denied else "pinned") if ruling else _learned_state(belief)
        evidence = [(reviews[pk], _describe_evidence(belief, reviews[pk])) for pk in belief.evidence if pk in reviews]
        listed.append(BeliefDescription(belief, sentence(belief, names.get(belief.key, belief.word)), state, evidence))
    return sorted(
        listed,
        key=lambda statement: (statement.state == "denied", not statement.belief.firm, not statement.belief.sign),
    )


def sentence(belief: Belief, name: str) -> str:
    match belief.kind, belief.sign:
        case "place" | "document", 1:
            template = _("You trust “%(name)s”.")
        case "place" | "document", _:
            template = _("You avoid “%(name)s”.")
        case "recent", sign:
            template = _("You prefer recent documents.") if sign > 0 else _("You prefer older documents.")
        case "chinese", sign:
            template = (
                _("You prefer sources in Chinese.") if sign > 0 else _("You prefer sources that are not in Chinese.")
            )
        case "topic", 0:
            template = _("You often ask about “%(name)s”.")
        case "topic", 1:
            template = _("You prefer passages that mention “%(name)s”.")
        case "topic", _:
            template = _("You avoid passages that mention “%(name)s”.")
        case "adds", _:
            template = _("You often add “%(name)s” to a search.")
        case "depth", _:
            template, name = _("You usually choose this depth of search: %(name)s."), str(DEPTHS[belief.subject][0])
        case "language", _:
            template = _("You want answers in this language: %(name)s.")
        case _:
            template, name = _("You like this style of answer: %(name)s."), str((LENGTHS | FORMATS)[belief.subject])
    return template % {"name": name}


def _learned_state(belief: Belief) -> str:
    return "firm" if belief.firm else "hunch" if belief.sign else "noted"


def _ids(beliefs: list[Belief], kind: str) -> list[int]:
    return [int(belief.subject.partition(":")[0]) for belief in beliefs if belief.kind == kind]


def _collections(beliefs: list[Belief]) -> list[int]:
    named = Document.objects.filter(pk__in=_ids(beliefs, "document")).values_list("collection", flat=True)
    return [*_ids(beliefs, "place"), *named]


def _describe_evidence(belief: Belief, review: Review) -> str:
    if belief.kind in OPTIONS:
        return _("You chose it")
    if belief.kind == "adds":
        return _("You changed the plan")
    if not belief.sign:
        return _("You asked")
    return _("You judged its sources") if review.strength == 1 else _("What you opened and how long you read")
