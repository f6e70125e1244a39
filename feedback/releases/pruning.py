"""Clear out old releases' models. Call it holding the training lock, so that no job's new model is taken for litter."""

from django.db import transaction

from feedback.models import Nudge, Release, TeamAssignment
from search.index import writing
from search.inference import store
from search.models import Index

KEPT = 5  # of a collection's trained releases, those chosen last; and one that never was
_PASSED_OVER = (Release.State.REJECTED, Release.State.REPLACED)


def prune() -> None:
    for collection_id in set(Release.objects.values_list("collection", flat=True)):
        with transaction.atomic():
            writing.lock(collection_id)
            trained = Release.objects.filter(collection=collection_id).exclude(recipe_data={})
            old = list(
                trained.filter(state=Release.State.CHOSEN).order_by("-chosen").values_list("pk", flat=True)[KEPT:]
            )
            rejected = list(trained.filter(state__in=_PASSED_OVER).values_list("pk", flat=True)[1:])
            trained.filter(pk__in=old + rejected).update(state=Release.State.PRUNED)
            for model in (Nudge, TeamAssignment):
                model.objects.filter(release__in=old + rejected).delete()
    used = {name for release in Release.objects.exclude(state=Release.State.PRUNED) for name in release.config.models}
    for name in set(store.kept()) - used - set(Index.objects.values_list("encoder", flat=True)):
        store.discard(name)
