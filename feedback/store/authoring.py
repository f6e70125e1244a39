"""Save, revise, fork, publish and delete templates. Each raises ValidationError or PermissionDenied."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet, TextField, Value
from django.db.models.functions import Lower, StrIndex
from django.utils.translation import gettext as _

from feedback.models import PatternKey, Purchase, Template, Version
from feedback.models.store import HIGHEST_PRICE
from feedback.schemas.patterns import Pattern
from feedback.schemas.template_spec import SLOTTED, Step, TemplateSpec, checked
from feedback.store import drafting, examples, ledger, purchases, queries
from feedback.store.queries import Listing
from search import access, redaction
from search.models import Document, Run
from search.models.restrictions import hidden_from

MOST_TEMPLATES, MOST_VERSIONS = 500, 200  # of one author, and of one template


@transaction.atomic
def create(user: User, spec: TemplateSpec, collection: int | None = None, sources: Sequence[Listing] = ()) -> Template:
    """It is private until it is published."""
    if Template.objects.filter(author=user).count() >= MOST_TEMPLATES:
        raise ValidationError(
            _("You have %(n)s templates, which is the limit. Delete some first.") % {"n": MOST_TEMPLATES}
        )
    template = Template(author=user, collection_id=collection)
    for source in sources:  # the dearest last
        original, author = source.template, source.template.author
        template.forked_from = original
        template.floor = max(template.floor, original.floor, 0 if source.is_own else original.price)
        credit = original.credit if source.is_own else author.get_username() if author else "Whetstone"
        template.credit = credit or template.credit
        purchases.waive_refund(source)
    template.save()
    add_version(template, spec)
    return template


def import_template(user: User, spec: TemplateSpec) -> Template:
    """The file of a template that they have bought makes a fork of it."""
    bought = Template.objects.filter(pk__in=queries.purchases(user).values("template"))
    originals = _with_content(bought, spec).order_by("price")
    return create(user, spec, sources=[Listing(original, user) for original in originals])


@transaction.atomic
def save_run(user: User, run: Run, spec: TemplateSpec) -> Template:
    template = create(user, spec, drafting.home_of(run).pk, drafting.origins(user, run))
    examples.learn_from_origin(template.versions.get(), run)
    return template


def fork(listing: Listing) -> Template:
    return create(
        listing.user,
        listing.unlocked_spec(),
        listing.template.collection_id if listing.reads_origin else None,
        [listing],
    )


def revise(listing: Listing, spec: TemplateSpec) -> Version:
    """`spec` was written from what the author may see now. What is hidden from them stays as it is stored."""
    pairs, steps = listing.paired_steps(), []
    unmatched = [(stored, shown) for stored, shown in pairs if shown]
    for step in spec.steps:
        if pair := next((candidate for candidate in unmatched if candidate[1] == step), None):
            unmatched.remove(pair)
        steps.append(pair[0] if pair else step)
    for at, (stored, shown) in enumerate(pairs):
        if not shown:
            steps.insert(at, stored)
    return add_version(listing.template, checked(spec.as_json() | {"steps": steps}))


@transaction.atomic
def add_version(template: Template, spec: TemplateSpec) -> Version:
    """Others go on seeing the published version until this one is published.

    A new step must name a document that the author may see. One from the last version keeps the document that it had.
    """
    named = Document.objects.filter(collection=template.collection_id, source__in=spec.sources)
    hidden = hidden_from(template.author_id, template.collection_id) if template.collection_id else ()
    documents = {pk: source for pk, source in named.values_list("pk", "source") if pk not in hidden}
    old_steps, old_documents = _unchanged_steps(template, spec)
    gone = redaction.hold({*documents, *old_documents})  # documents first, in the order that deleting one takes locks
    if template.collection_id:
        seen, kept = ({names[pk] for pk in names if pk not in gone} for names in (documents, old_documents))
        spec = _blank_passages(spec, spec.sources - seen - kept)
        spec = _blank_passages(spec, kept - seen, spared=old_steps)
    documents = {pk: source for pk, source in (documents | old_documents).items() if pk not in gone}
    last = Template.objects.select_for_update(no_key=True).get(pk=template.pk).latest
    if last and last.spec == spec:
        return last
    if last and last.number >= MOST_VERSIONS:
        raise ValidationError(_("A template has at most %(n)s versions. Fork it to go on.") % {"n": MOST_VERSIONS})
    template.latest = Version.objects.create(
        template=template,
        number=last.number + 1 if last else 1,
        data=spec.as_json(),
        documents=list(documents),
        sources=list(documents.values()),
    )
    template.save(update_fields=["latest"])
    PatternKey.objects.bulk_create(PatternKey.of(template.latest, text) for text in spec.patterns)
    return template.latest


@transaction.atomic
def publish(listing: Listing, visibility: str, price: int, version: int) -> None:
    """`version` is the one whose disclosure the author has seen. If private, only buyers keep it."""
    template = Template.objects.select_for_update(no_key=True).get(pk=listing.template.pk)
    assert template.latest
    if visibility != Template.Visibility.PRIVATE:
        if template.latest.number != version:
            raise ValidationError(_("The template has changed since you looked. Check it again."))
        _check_publishable(Listing(template, listing.user), visibility, price)
        template.published, template.price = template.latest, price
        template.versions.filter(pk=template.latest.pk).exclude(audience=Template.Visibility.EVERYONE).update(
            audience=visibility
        )
    template.visibility = visibility
    template.save(update_fields=["published", "price", "visibility"])


def disclosure(listing: Listing) -> dict[str, Any]:
    """All that publishing would reveal, besides the author's name."""
    spec, collection = listing.redacted_spec(), listing.template.collection
    others = spec if collection and collection.public else spec.unbound
    return {"version": listing.version.number, "to_collection": spec, "to_others": others}


def delete(listing: Listing) -> None:
    with ledger.locked_transaction():
        if _is_sold(listing.template):
            raise ValidationError(
                _("People have bought this template, so it cannot be deleted. Make it private instead.")
            )
        listing.template.delete()


def forget(documents: Sequence[int]) -> None:
    """Blank the passages of deleted documents. Their steps stay, and say that they were skipped."""
    for version in Version.objects.filter(documents__overlap=list(documents)).select_for_update():
        named = dict(zip(version.documents, version.sources, strict=True))
        version.data = _blank_passages(version.spec, {named.pop(pk) for pk in documents if pk in named}).as_json()
        version.documents, version.sources = list(named), list(named.values())
        version.save()


def forget_collection(collection: int) -> None:
    """Nobody can read it any more, so no version keeps its passages or the names of its sources."""
    for version in Version.objects.filter(template__collection=collection).select_for_update(of=["self"]):
        version.data, version.documents, version.sources = version.spec.unbound.as_json(), [], []
        version.save()


def _unchanged_steps(template: Template, spec: TemplateSpec) -> tuple[list[Step], dict[int, str]]:
    """The spec's steps that the latest version has too, and the documents that they name there."""
    if not (last := template.versions.first()):
        return [], {}
    steps = [step for step in last.spec.steps if step in spec.steps]
    sources = replace(spec, steps=tuple(steps)).sources
    return steps, {pk: source for pk, source in zip(last.documents, last.sources, strict=True) if source in sources}


def _check_publishable(listing: Listing, visibility: str, price: int) -> None:
    template, spec, least = listing.template, listing.about, listing.template.floor
    if template.hidden:
        raise ValidationError(_("An operator has hidden this template."))
    if _with_content(Template.objects.exclude(hidden=""), spec).exists():
        raise ValidationError(_("An operator has hidden a template with the same patterns and steps."))
    if not least <= price <= HIGHEST_PRICE:
        why = _("Give a price from %(least)s to %(most)s. A fork costs at least as much as its original.")
        raise ValidationError({"price": why % {"least": least, "most": HIGHEST_PRICE}})
    if not all(Pattern.parse(text).slots for text in spec.patterns):
        raise ValidationError(_("A pattern with no slot would reveal a question word for word. Give it one."))
    if visibility == Template.Visibility.COLLECTION:
        if not (template.collection and listing.reads_origin):
            raise ValidationError({"visibility": _("This template belongs to no collection.")})
        if template.published and template.published.audience == Template.Visibility.EVERYONE and _is_sold(template):
            raise ValidationError(_("People have bought this template, so it stays open to everyone or turns private."))
    elif not (spec.unbound.steps or (template.collection and template.collection.public)):
        raise ValidationError(_("Every step names a private source, so it is of use only in its own collection."))
    elif name := _private_name(listing):
        raise ValidationError(_("Its text names the private source “%(name)s”. Take that out first.") % {"name": name})


def _with_content(templates: QuerySet[Template], spec: TemplateSpec) -> QuerySet[Template]:
    data = spec.as_json()
    same = Version.objects.filter(data__patterns=data["patterns"], data__steps=data["steps"])
    return templates.filter(pk__in=same.values("template"))


def _is_sold(template: Template) -> bool:
    return template.purchases.exclude(state=Purchase.State.REFUNDED).exists()


def _private_name(listing: Listing) -> str | None:
    """A file name or an address, of any private collection that the author can read."""
    about = listing.about
    written = (step.get(field, "") for step in about.steps for field in SLOTTED)
    text = "\n".join((about.title, about.description, *about.tags, *about.patterns, *written)).lower()
    private = access.collections(listing.user).filter(public=False)
    documents = Document.objects.filter(collection__in=private, source__regex=r"\w[./]\w")
    mentioned = documents.annotate(at=StrIndex(Value(text, TextField()), Lower("source"))).filter(at__gt=0)
    rows = list(mentioned.values_list("pk", "collection", "source"))
    hidden = access.hidden(listing.user, (collection for _pk, collection, _source in rows))
    return next((source for pk, _collection, source in rows if pk not in hidden), None)


def _blank_passages(spec: TemplateSpec, sources: set[str], spared: Sequence[Step] = ()) -> TemplateSpec:
    def blank(step: Step) -> Step:
        if "passage" in step and step["passage"]["source"] in sources and step not in spared:
            return step | {"passage": {"source": "", "quote": ""}}
        return step

    return replace(spec, steps=tuple(map(blank, spec.steps)))
