from django.db import models

from search.messages import Message


class ProblemMixin(models.Model):
    problem = models.JSONField(null=True, blank=True)

    class Meta:
        abstract = True

    @property
    def error(self) -> str:
        return Message(**self.problem).translated() if self.problem else ""
