from django.conf import settings
from django.db import models

from search.models import Collection


class OwnedFeedback(models.Model):
    """Something that one person gave in one collection."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="+")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")
    visitor = models.CharField(max_length=64, blank=True)  # stands for a browser that is not signed in

    class Meta:
        abstract = True
