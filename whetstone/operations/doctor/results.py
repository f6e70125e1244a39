from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class CheckResult:
    check: str
    status: Literal["ok", "warning", "fail", "skipped"]
    detail: str
    correction: str = ""


class CheckFailed(Exception):
    """What is wrong, and what to do about it. A check that finds nothing wrong returns what it saw."""

    status: Literal["warning", "fail", "skipped"] = "fail"

    def __init__(self, detail: str, correction: str = "") -> None:
        self.detail, self.correction = detail, correction


class CheckWarning(CheckFailed):
    status = "warning"


class CheckSkipped(CheckFailed):
    status = "skipped"
