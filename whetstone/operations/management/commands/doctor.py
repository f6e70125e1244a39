import json
from argparse import ArgumentParser
from dataclasses import asdict
from typing import Any

from django.core.management import BaseCommand

from whetstone.operations.doctor.rounds import examine


class Command(BaseCommand):
    help = "Check the installation, and say what to do about each fault. Exits with 1 if a check fails."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--json", action="store_true", help="print the findings as a JSON list")

    def handle(self, **options: Any) -> None:
        findings = examine()
        if options["json"]:
            self.stdout.write(json.dumps([asdict(each) for each in findings], ensure_ascii=False, indent=1))
        else:
            for each in findings:
                self.stdout.write(f"{'FAIL' if each.status == 'fail' else each.status:<8}{each.check:<12}{each.detail}")
                if each.remedy:
                    self.stdout.write(f"{'':<20}{each.remedy}")
        if any(each.status == "fail" for each in findings):
            raise SystemExit(1)
