"""Ownership of a row: a user, or a visitor who is not signed in."""

from typing import Any

from django.contrib.auth.models import User

from feedback.models.people import OwnedFeedback
from search.models import Run
from search.runs.actions import Asker


def owner_fields(one: Asker | Run | OwnedFeedback) -> dict[str, Any]:
    """The fields that say so, for making a row or for finding the same person's."""
    if not isinstance(one, Asker):
        return {"user_id": one.user_id, "visitor": one.visitor}
    return (
        {"user_id": one.user.pk, "visitor": ""}
        if isinstance(one.user, User)
        else {"user_id": None, "visitor": one.visitor}
    )
