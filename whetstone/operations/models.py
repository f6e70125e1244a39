from django.db import models


class Chunk(models.Model):
    """A piece of a file that is stored in the database."""

    name = models.CharField(max_length=255, db_collation="C")
    number = models.PositiveIntegerField()
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["name", "number"], name="one_chunk_a_number")]

    def __str__(self) -> str:
        return f"{self.name} #{self.number}"


class Discarded(models.Model):
    """A file in the folder that was deleted during a backup, and stays until the backup has it."""

    name = models.CharField(max_length=255)

    def __str__(self) -> str:
        return self.name


class Sample(models.Model):
    """A total that all processes add to, or the time at which something last happened."""

    name = models.CharField(max_length=60)
    labels = models.JSONField(default=list)  # their values, in the metric's order
    value = models.FloatField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["name", "labels"], name="one_sample_a_series")]

    def __str__(self) -> str:
        return self.name


class Tombstone(models.Model):
    """That something was erased or revoked, and when. Its fingerprint is a hash."""

    fingerprint = models.CharField(max_length=64, primary_key=True)
    created = models.DateTimeField()

    def __str__(self) -> str:
        return self.fingerprint
