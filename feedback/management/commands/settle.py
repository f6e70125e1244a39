from typing import Any

from django.core.management import BaseCommand
from django.utils import timezone

from feedback.models import Transfer
from feedback.store import settlement


class Command(BaseCommand):
    help = "Pay the store's sales, refunds and rewards now, as tonight's settlement would."

    def handle(self, **options: Any) -> None:
        now = timezone.now()
        settlement.settle(now)
        self.stdout.write(f"Settled. Transfers made: {Transfer.objects.filter(created__gte=now).count()}.")
