"""A step's number on the pages is its place in the plan. What is stored keeps the number that the step was given."""

import re
from collections.abc import Mapping
from dataclasses import replace

from search.core.plan import Plan

_MARK = re.compile("#[0-9]+")


class StepNumbers:
    """Removed steps take the numbers after the last, so that a reference to one never names another."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        present = [step.number for step in plan.subqueries]
        removed = [number for number in range(1, max(present, default=0)) if number not in present]
        moved = {f"#{number}": f"#{place}" for place, number in enumerate([*present, *removed], 1) if number != place}
        # A "#2" in the question itself is just text, which must stay as it was typed.
        self._shown = moved if moved.keys().isdisjoint(_MARK.findall(plan.standalone)) else {}

    def shown(self, text: str) -> str:
        return _renumber(text, self._shown)

    def stored(self, typed: str) -> str:
        return _renumber(typed, {shown: stored for stored, shown in self._shown.items()})

    def shown_plan(self) -> Plan:
        steps = (
            replace(step, id=self.shown(f"#{step.number}").replace("#", "q"), text=self.shown(step.text))
            for step in self._plan.subqueries
        )
        return replace(self._plan, subqueries=tuple(steps))


def _renumber(text: str, marks: Mapping[str, str]) -> str:
    return _MARK.sub(lambda mark: marks.get(mark[0], mark[0]), text)
