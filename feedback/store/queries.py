"""Access control for templates. Pages and the API reach them only through here."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import Case, F, JSONField, Q, QuerySet, When
from django.http import Http404
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from feedback.models import Install, Purchase, Review, Shop, Template, Use, Version
from feedback.schemas.template_spec import Step, TemplateSpec
from search import access
from search.models.restrictions import hidden_from, secret_among
from search.text.language import is_chinese

NEW_BELOW = 5  # people
CHINESE_STARTER = "-zh"  # ends the name of one
SORTS = {"best": ("-low", "-pk"), "new": ("-pk",)}


def has_prices() -> bool:
    return not Shop.objects.filter(prices=False).exists()


def purchases(user: User) -> QuerySet[Purchase]:
    return Purchase.objects.filter(account__user=user).exclude(state=Purchase.State.REFUNDED)


def visible_templates(user: User) -> QuerySet[Template]:
    """A buyer keeps a template that its author withdraws."""
    shared = Q(visibility=Template.Visibility.COLLECTION, collection__in=access.collections(user))
    meant = Q(published__audience=Template.Visibility.EVERYONE) | Q(collection__in=access.collections(user))
    shared |= Q(visibility=Template.Visibility.EVERYONE) | Q(meant, pk__in=purchases(user).values("template"))
    templates = Template.objects.filter(Q(author=user) | Q(shared, hidden="", published__isnull=False))
    return templates.select_related("author", "latest", "published")


def published_title(user: User, template: Template) -> str:
    """Blank if it is for the readers of a collection that they have left, since it may have changed meanwhile."""
    if not (version := template.published):
        return ""
    is_open = version.audience == Template.Visibility.EVERYONE or template.author_id == user.pk
    return version.spec.title if is_open or Listing(template, user).reads_origin else ""


def has_used_store(user: User) -> bool:
    own = (Template.objects.filter(author=user), Install.objects.filter(user=user), Use.objects.filter(user=user))
    return any(rows.exists() for rows in own)


def browse(
    user: User, q: str = "", tag: str = "", author: str = "", only: str = "", sort: str = "best"
) -> QuerySet[Template]:
    """Searches only what anyone may read of a template, so a search cannot spell out a paid one's steps."""
    shown = Case(When(author=user, then=F("latest__data")), default=F("published__data"), output_field=JSONField())
    templates = visible_templates(user).annotate(shown=shown)
    for word in q.split()[:8]:
        holds = Q()
        for field in ("title", "description", "tags", "patterns"):
            holds |= Q(**{f"shown__{field}__icontains": word})
        templates = templates.filter(holds)
    if tag:
        templates = templates.filter(Q(shown__contains={"tags": [tag.casefold()]}))
    if author:
        templates = templates.filter(author__username=author)
    narrower = {
        "mine": Q(author=user),
        "installed": Q(pk__in=Install.objects.filter(user=user).values("template")),
        "newcomers": Q(people__lt=NEW_BELOW, starter=None) & ~Q(visibility=Template.Visibility.PRIVATE),
    }
    return templates.filter(narrower.get(only, Q())).order_by(*SORTS.get(sort, SORTS["best"]))


def with_local_starters(templates: QuerySet[Template], words: str) -> QuerySet[Template]:
    """Of the starters, only those in the language of the words searched for, or else of the pages."""
    chinese = is_chinese(words) if words else (get_language() or "").startswith("zh")
    in_chinese = Q(starter__endswith=CHINESE_STARTER)
    return templates.filter(Q(starter=None) | (in_chinese if chinese else ~in_chinese))


@dataclass
class Listing:
    """A template as one person sees it."""

    template: Template
    user: User

    @property
    def is_own(self) -> bool:
        return self.template.author_id == self.user.pk

    @cached_property
    def version(self) -> Version:
        version = self.template.latest if self.is_own else self.template.published
        assert version
        return version

    @cached_property
    def about(self) -> TemplateSpec:
        """Show only its title, description, tags and patterns."""
        return self.version.spec

    @cached_property
    def price(self) -> int:
        return self.template.price if self.template.price and has_prices() else 0

    @cached_property
    def purchase(self) -> Purchase | None:
        return purchases(self.user).filter(template=self.template).first()

    @property
    def was_refunded(self) -> bool:
        """If so, they are not again."""
        return self.template.purchases.filter(account__user=self.user, state=Purchase.State.REFUNDED).exists()

    @property
    def is_locked(self) -> bool:
        return bool(self.price) and not (self.is_own or self.purchase)

    @cached_property
    def reads_origin(self) -> bool:
        if self.template.collection_id is None:  # any passages came in the author's own file
            return self.is_own
        return access.collections(self.user).filter(pk=self.template.collection_id).exists()

    def redacted_spec(self, version: Version | None = None) -> TemplateSpec:
        """The steps that would run for this person, bought or not. Never show them: use `unlocked_spec`."""
        version = version or self.version
        return self._redactor(version)(version.spec)

    def paired_steps(self) -> list[tuple[Step, Step | None]]:
        """Each step as it is stored, which is never to be shown, and as this person sees it, if at all."""
        redact, stored = self._redactor(self.version), self.version.spec
        return [(step, next(iter(redact(replace(stored, steps=(step,))).steps), None)) for step in stored.steps]

    def _redactor(self, version: Version) -> Callable[[TemplateSpec], TemplateSpec]:
        if not self.reads_origin:
            return lambda spec: spec.unbound
        if not (origin := self.template.collection_id):
            return lambda spec: spec
        hidden = hidden_from(self.user.pk, origin).intersection(version.documents) if version.documents else frozenset()
        renamed = {name for pk, name in zip(version.documents, version.sources, strict=True) if pk in hidden}
        secret = secret_among(version.spec.names, self.user.pk, origin) | renamed
        return lambda spec: spec.without(secret)

    def unlocked_spec(self, version: Version | None = None) -> TemplateSpec:
        if self.is_locked:
            raise PermissionDenied(_("Buy this template first."))
        return self.redacted_spec(version)

    @property
    def versions(self) -> QuerySet[Version]:
        """Each was checked only for the audience that it was published to."""
        audiences = [Template.Visibility.EVERYONE]
        if self.reads_origin:
            audiences.append(Template.Visibility.COLLECTION)
        return self.template.versions.all() if self.is_own else self.template.versions.filter(audience__in=audiences)

    @property
    def has_draft(self) -> bool:
        shared = self.template.visibility != Template.Visibility.PRIVATE
        return self.is_own and shared and self.template.latest_id != self.template.published_id

    @cached_property
    def install(self) -> Install | None:
        return self.template.installs.filter(user=self.user).first()

    @property
    def is_installed(self) -> bool:
        return self.install is not None

    @property
    def is_automatic(self) -> bool:
        return bool(self.install and self.install.automatic)

    @cached_property
    def origin(self) -> "Listing | None":
        original = (
            self.template.forked_from_id
            and visible_templates(self.user).filter(pk=self.template.forked_from_id).first()
        )
        return Listing(original, self.user) if original else None

    @property
    def reviews(self) -> QuerySet[Review]:
        return self.template.reviews.filter(hidden=False).select_related("user").order_by("-pk")

    @property
    def has_hidden_review(self) -> bool:
        return self.template.reviews.filter(user=self.user, hidden=True).exists()

    @property
    def may_review(self) -> bool:
        return not self.is_own and Use.objects.filter(template=self.template, user=self.user).exists()


def listing(user: User, template_id: int) -> Listing:
    if template := visible_templates(user).filter(pk=template_id).first():
        return Listing(template, user)
    if Install.objects.filter(user=user, template=template_id).exclude(template__hidden="").exists():
        raise Http404(_("An operator has hidden this template."))
    raise Http404(_("There is no such template, or it is not shared with you."))


def own(user: User, template_id: int) -> Listing:
    if not (result := listing(user, template_id)).is_own:
        raise PermissionDenied(_("Only its author can change a template. Fork it to make your own."))
    return result
