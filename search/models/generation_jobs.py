from django.db import models


class GenerationJob(models.Model):
    """An answer that a search waits for: see `search.runs.generation_queue`. The row goes as soon as it is read."""

    created = models.DateTimeField(auto_now_add=True)
    brief = models.JSONField()
    taken = models.BooleanField(default=False)
    reply = models.JSONField(null=True)

    class Meta:
        db_table = "search_errand"

    def __str__(self) -> str:
        return f"Errand {self.pk}"
