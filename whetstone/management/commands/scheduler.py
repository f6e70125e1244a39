from typing import Any

from django.core.management import BaseCommand

from whetstone.runtime.supervisor import commands, single


class Command(BaseCommand):
    help = "Run only the scheduler, which tells the workers when to look for work."

    def handle(self, **options: Any) -> None:
        single.exec_process(commands.scheduler())
