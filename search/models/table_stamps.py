from django.db import models


class TableStamp(models.Model):
    """A table's stamp is the sum of its rows here: see `search.table_cache`.

    A writer changes a row that nobody else has locked, or adds one. So writers never wait for each other.
    """

    name = models.CharField(max_length=63)
    stamp = models.BigIntegerField()

    def __str__(self) -> str:
        return self.name
