from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from search import limits
from search.models import Collection, Document
from search.models.problems import ProblemMixin

BRANCH_CHARS = 250


class Forge(models.TextChoices):
    """The software that hosts a repository, which decides the addresses of its files' pages."""

    GITHUB = "github", "GitHub"
    GITLAB = "gitlab", "GitLab"
    GITEA = "gitea", "Gitea, Forgejo"
    BITBUCKET = "bitbucket", "Bitbucket"
    AZURE = "azure", "Azure DevOps"


class SourceQuerySet(models.QuerySet["Source"]):
    def due(self) -> "SourceQuerySet":
        return self.filter(paused=False, due__lte=timezone.now())


class Source(ProblemMixin):
    """A folder, a site or a repository that a collection follows. It stays due until its sync has ended."""

    class Status(models.TextChoices):
        WAITING = "waiting", _("Waiting")
        SYNCING = "syncing", _("Syncing")
        SYNCED = "synced", _("Up to date")
        FAILED = "failed", _("Needs attention")
        PAUSED = "paused", _("Paused")

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="sources")
    kind = models.CharField(max_length=10)  # names its connector
    location = models.CharField(max_length=limits.SOURCE_CHARS)
    minutes = models.PositiveIntegerField()  # from the end of one sync to the start of the next
    depth = models.PositiveSmallIntegerField(default=3)
    pages = models.PositiveIntegerField(default=500)
    rate = models.PositiveIntegerField(default=60)  # requests a minute
    images = models.BooleanField(default=False)  # in a folder or a repository, are read too
    documents_only = models.BooleanField(default=False)  # leaves out code, data, mail and archives
    branch = models.CharField(max_length=BRANCH_CHARS, blank=True)  # with none, the repository's default
    paths = models.JSONField(default=list, blank=True)  # patterns that choose a repository's files
    forge = models.CharField(max_length=10, choices=Forge, blank=True)  # with none, the address tells
    credentials = models.TextField(blank=True)  # a repository's token, encrypted
    commit = models.CharField(max_length=64, blank=True)  # that its entries are in step with
    paused = models.BooleanField(default=False)
    due = models.DateTimeField(default=timezone.now)
    again = models.BooleanField(default=False)  # another sync was asked for during this one
    round = models.PositiveIntegerField(default=0)  # counts syncs
    state = models.JSONField(null=True, blank=True)  # what a sync that is under way carries from turn to turn
    interruptions = models.PositiveSmallIntegerField(default=0)  # in a row
    synced = models.DateTimeField(null=True, blank=True)  # when the last sync ended
    changed = models.PositiveIntegerField(default=0)  # files or pages, by the latest sync
    removed = models.PositiveIntegerField(default=0)
    folders = models.JSONField(null=True, blank=True)  # the names of those that a folder's latest sync saw

    objects = SourceQuerySet.as_manager()

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["collection", "location"], name="one_source_a_location")]

    def __str__(self) -> str:
        return self.location

    @property
    def has_token(self) -> bool:
        return bool(self.credentials)

    @property
    def is_due(self) -> bool:
        return not self.paused and self.due <= timezone.now()

    @property
    def status(self) -> "Source.Status":
        if self.is_due:
            return self.Status.WAITING if self.state is None else self.Status.SYNCING
        return self.Status.PAUSED if self.paused else self.Status.FAILED if self.problem else self.Status.SYNCED


class Entry(ProblemMixin):
    """A file or an address of a source. A crawl's frontier is these rows, so it outlives its worker."""

    class Step(models.TextChoices):
        SITEMAP = "sitemap"  # to be read
        PAGE = "page"  # to be read
        PROBE = "probe"  # not reached in this round; to be asked whether it still exists
        KEPT = "kept"
        PASSED = "passed"  # gone, or no document

    source = models.ForeignKey(Source, models.CASCADE, related_name="entries")
    name = models.CharField(max_length=limits.SOURCE_CHARS)  # its document's `source`
    digest = models.CharField(max_length=64, blank=True)  # of the content that was submitted, if any was
    version = models.JSONField(default=dict)  # a file's size and times or branch, or a page's conditional headers
    round = models.PositiveIntegerField(default=0)  # the last that reached it
    step = models.CharField(max_length=10, choices=Step, default=Step.KEPT)
    depth = models.PositiveSmallIntegerField(default=0)
    links = models.JSONField(default=list)  # for when the page is unchanged or out of reach

    class Meta:
        constraints = [models.UniqueConstraint(fields=["source", "name"], name="one_entry_a_name")]
        indexes = [models.Index(fields=["source", "step", "depth", "id"], name="entry_frontier")]

    def __str__(self) -> str:
        return self.name


class Departure(models.Model):
    """A restricted file or folder that has left a folder or repository, or a version of one that was overwritten."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="departures")
    name = models.CharField(max_length=limits.SOURCE_CHARS)  # a folder's ends with a slash
    digest = models.CharField(max_length=64, blank=True)  # of a file
    size = models.PositiveBigIntegerField(default=0)
    left = models.DateTimeField(default=timezone.now)
    missing = models.BooleanField(default=True)  # nothing has been recognised as its successor

    def __str__(self) -> str:
        return self.name


class WebSearch(models.Model):
    """Its collection's searches ask the web too."""

    collection = models.OneToOneField(Collection, models.CASCADE, primary_key=True, related_name="+")

    def __str__(self) -> str:
        return f"Web search for {self.collection}"


class WebResult(models.Model):
    """Marks a document as an excerpt that web search found. It is in no list, and only in searches that found it."""

    document = models.OneToOneField(Document, models.CASCADE, primary_key=True, related_name="web_result")
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="web_results")
    found = models.DateTimeField(default=timezone.now)  # most recently
    judged = models.BooleanField(default=False)  # someone gave feedback on it, so it is in every search for a time

    def __str__(self) -> str:
        return f"Web result {self.pk}"
