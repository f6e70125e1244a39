from typing import Any

from django.core.management import BaseCommand

from whetstone.runtime.supervisor import commands, single


class Command(BaseCommand):
    help = "Run only a worker, which does two background jobs at a time."

    def handle(self, **options: Any) -> None:
        single.exec_process(commands.worker())
