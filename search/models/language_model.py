from django.db import models


class LanguageModel(models.Model):
    """The OpenAI-compatible server that an operator connected on the settings page. There is one at most."""

    id = models.PositiveSmallIntegerField(primary_key=True, default=1, editable=False)
    model = models.CharField(max_length=200)
    base_url = models.CharField(max_length=500, blank=True)  # without any password or query
    credentials = models.TextField(blank=True)  # the whole address and the API key, encrypted
    context_tokens = models.PositiveIntegerField(null=True, blank=True)  # with none, the server is asked

    class Meta:
        constraints = [models.CheckConstraint(condition=models.Q(id=1), name="one_language_model")]

    def __str__(self) -> str:
        return self.model
