"""A destructive form says how much it deletes, and deletes nothing if there has come to be more."""

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext as _

from search.models import Document, Job
from search.pages.requests import number


def is_confirmed(request: HttpRequest, **counts: int) -> bool:
    """The form posts each number that it showed, as `count_NAME`. If one is too low, a message says so."""
    posted = {name: request.POST.get(f"count_{name}") for name in counts}
    if all(said is None or counts[name] <= (number(said) or 0) for name, said in posted.items()):
        return True
    messages.error(request, _("Nothing was deleted, because there is more now than the page said. Check it again."))
    return False


def count_documents(documents: QuerySet[Document], jobs: QuerySet[Job]) -> int:
    """With those that wait to be indexed, so that the number holds still while they are."""
    waiting = jobs.filter(status__in=Job.PENDING).exclude(source__in=documents.values("source"))
    return documents.count() + waiting.count()
