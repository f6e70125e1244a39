"""Restarts with backoff, for processes that die."""

from dataclasses import dataclass
from typing import Protocol

from search.messages import Problem
from whetstone.runtime.console import say
from whetstone.runtime.services.base import Service

LONGEST_PAUSE = 30
STABLE_SECONDS = 60


class Restartable(Protocol):
    name: str

    def is_running(self) -> bool: ...

    def restart(self) -> None: ...


class OnDemand(Restartable, Protocol):
    """A service that `up` does not start. It counts as running until someone has started it and it has died."""

    @property
    def service(self) -> Service: ...


@dataclass
class Watch:
    subject: Restartable
    deaths: int = 0
    started: float = 0
    due: float | None = None

    def check(self, now: float) -> None:
        if self.subject.is_running():
            self.due = None
            return
        if self.due is None:
            self.deaths = 1 if now - self.started > STABLE_SECONDS else self.deaths + 1
            pause = min(2 ** (self.deaths - 1) - 1, LONGEST_PAUSE)
            self.due = now + pause
            say(f"{self.subject.name} stopped. Restarting it{f' in {pause} s' if pause else ''}.")
        if now >= self.due:
            self.due, self.started = None, now
            try:
                self.subject.restart()
            except (Problem, OSError) as error:
                say(str(error))
