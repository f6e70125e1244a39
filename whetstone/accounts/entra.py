"""Above 200 groups, Microsoft Entra sends a pointer in their place. It is not followed: Microsoft Graph is asked."""

import logging
from typing import Any

from allauth.socialaccount.adapter import get_adapter
from django.conf import settings
from requests import RequestException

log = logging.getLogger(__name__)


def has_overage(claims: dict[str, Any]) -> bool:
    name, elsewhere = settings.WHETSTONE_OIDC_GROUPS_CLAIM, claims.get("_claim_names")
    return (isinstance(elsewhere, dict) and name in elsewhere) or (name == "groups" and bool(claims.get("hasgroups")))


def fetch_groups(access_token: str) -> list[Any] | None:
    """The ids of the security groups that the token's holder is in, directly or not. None if they cannot be had."""
    if not settings.WHETSTONE_OIDC_GRAPH_URL:
        return None
    try:
        with get_adapter().get_requests_session() as session:
            reply = session.post(
                f"{settings.WHETSTONE_OIDC_GRAPH_URL}/v1.0/me/getMemberObjects",
                json={"securityEnabledOnly": True},
                headers={"Authorization": f"Bearer {access_token}"},
                allow_redirects=False,
            )
        body = reply.json() if reply.status_code == 200 else None
    except RequestException as error:
        log.warning("Microsoft Graph cannot be used (%s).", type(error).__name__)
        return None
    if isinstance(body, dict) and isinstance(ids := body.get("value"), list):
        return ids
    log.warning("Microsoft Graph listed no groups (status %d). It needs the scope User.Read.", reply.status_code)
    return None
