import json
from argparse import ArgumentParser
from dataclasses import asdict
from typing import Any

from django.core.management import BaseCommand

from whetstone.operations.doctor.runner import run_checks


class Command(BaseCommand):
    help = "Check the installation, and say what to do about each fault. Exits with 1 if a check fails."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--json", action="store_true", help="print the findings as a JSON list")

    def handle(self, **options: Any) -> None:
        findings = run_checks()
        if options["json"]:
            self.stdout.write(json.dumps([asdict(finding) for finding in findings], ensure_ascii=False, indent=1))
        else:
            for finding in findings:
                self.stdout.write(
                    f"{'FAIL' if finding.status == 'fail' else finding.status:<8}{finding.check:<12}{finding.detail}"
                )
                if finding.correction:
                    self.stdout.write(f"{'':<20}{finding.correction}")
        if any(finding.status == "fail" for finding in findings):
            raise SystemExit(1)
