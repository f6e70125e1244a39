from django.db import models


class Tally(models.Model):
    """One database connection's count towards a rate limit: see `search.rates`. The table is unlogged."""

    pk = models.CompositePrimaryKey("key", "backend")
    key = models.CharField(max_length=64)
    backend = models.IntegerField()
    count = models.PositiveIntegerField()
    expires = models.DateTimeField()

    def __str__(self) -> str:
        return self.key
