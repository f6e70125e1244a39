from celery import shared_task

from whetstone.accounts import grants


@shared_task
def expire() -> None:
    """Groups also count while their people are away: for agents, for trust in feedback and for who inherits."""
    grants.remove_lapsed_groups()
