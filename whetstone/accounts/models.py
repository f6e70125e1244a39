"""Credentials. Only a digest of each is stored."""

from django.conf import settings
from django.db import models


class Token(models.Model):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, on_delete=models.CASCADE, related_name="tokens")
    digest = models.CharField(max_length=64, unique=True)
    hint = models.CharField(max_length=12, help_text="The token's first characters, by which its owner knows it.")
    name = models.CharField(max_length=80, blank=True)
    created = models.DateTimeField(auto_now_add=True)
    last_used = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-created", "-id"]

    def __str__(self) -> str:
        return f"{self.hint}…"


class SignInLink(models.Model):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, on_delete=models.CASCADE, related_name="sign_in_links")
    digest = models.CharField(max_length=64, unique=True)
    expires = models.DateTimeField()

    def __str__(self) -> str:
        return f"Sign-in link for {self.user}"


class ClaimedGroup(models.Model):
    """A place in a group that the identity provider gave, and so may take away."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, on_delete=models.CASCADE, related_name="claimed_groups")
    group = models.ForeignKey("auth.Group", on_delete=models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "group"], name="one_claimed_group")]

    def __str__(self) -> str:
        return f"{self.user} in {self.group}"


class Grant(models.Model):
    """The identity provider's word for someone to whom it has given an account or a place in a group."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, on_delete=models.CASCADE, primary_key=True, related_name="+")
    renewed = models.DateTimeField(null=True)  # by the last sign-in; null if that was refused
    includes_account = models.BooleanField(default=False)  # a sign-in made it

    def __str__(self) -> str:
        return f"Grant to {self.user}"
