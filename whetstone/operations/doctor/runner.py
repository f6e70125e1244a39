"""The checks in their order. One whose prerequisite has failed is skipped."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

from django.db import connections

from search.messages import Problem
from whetstone.operations.doctor import contents, machine, services
from whetstone.operations.doctor.results import CheckFailed, CheckResult
from whetstone.runtime.console import first_line


def run_checks() -> list[CheckResult]:
    results: dict[str, CheckResult] = {}
    with ExitStack() as stack:
        checks: list[tuple[str, Callable[[], str], str]] = [
            ("home", machine.home, ""),
            ("disk", machine.disk, ""),
            ("exposure", machine.exposure, ""),
            ("database", partial(services.database, stack), "home"),
            ("broker", partial(services.queue, stack), "home"),
            ("schema", services.schema, "database"),
            ("web", services.web, "home"),
            ("workers", services.workers, "schema"),
            ("secret key", contents.secret_key, "schema"),
            ("files", contents.files, "schema"),
            ("models", contents.models, "schema"),
            ("indexes", contents.indexes, "schema"),
            ("jobs", contents.jobs, "schema"),
            ("sources", contents.sources, "schema"),
            ("ledger", contents.ledger, "schema"),
            ("backup", contents.backup, "schema"),
            ("llm", services.language_model, "schema"),
            ("generator", services.generator, "schema"),
            ("embeddings", services.embeddings, ""),
        ]
        for name, check, prerequisite in checks:
            if prerequisite and results[prerequisite].status != "ok":
                results[name] = CheckResult(name, "skipped", f"It needs the {prerequisite} check to pass.")
            else:
                results[name] = _run_check(name, check)
        connections.close_all()
    return list(results.values())


def _run_check(name: str, check: Callable[[], str]) -> CheckResult:
    try:
        return CheckResult(name, "ok", check())
    except CheckFailed as failure:
        return CheckResult(name, failure.status, failure.detail, failure.correction)
    except Problem as problem:  # it names its own remedy
        return CheckResult(name, "fail", str(problem))
    except Exception as error:  # whatever is broken, the other checks must still be made
        cause = f"The check itself failed ({type(error).__name__}: {first_line(error)})."
        return CheckResult(name, "fail", cause, "Put the other faults right, and run it again.")
