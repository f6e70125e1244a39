from django.conf import settings
from django.db import models


class Receipt(models.Model):
    """What a POST with an Idempotency-Key led to, so that a repeat gets the same and does nothing."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    key = models.CharField(max_length=255)
    request = models.CharField(max_length=64)  # a digest of its path and body
    result = models.JSONField(null=True)
    created = models.DateTimeField(auto_now_add=True, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "key"], name="one_receipt_a_key")]

    def __str__(self) -> str:
        return self.key
