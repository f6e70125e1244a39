from typing import Any

from django.core.management import BaseCommand

from search import startup
from whetstone.accounts import actions
from whetstone.runtime import database


class Command(BaseCommand):
    help = "Download the models and queue the manual as a first collection. `up` does this itself."

    def handle(self, **options: Any) -> None:
        with database.one_at_a_time():
            startup.prepare(actions.ensure_user(actions.OWNER))
