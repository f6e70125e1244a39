"""Restrictions that pass from one name to another, when a file or a folder is moved or copied."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from search.models import Collection
from search.models.restrictions import Cover
from search.restrictions.audience import Audience


@dataclass(frozen=True)
class Rule:
    """A restriction as it was read."""

    source: str
    prefix: bool
    audience: Audience
    follows: str = ""  # for a hold


class Inheritance:
    """A collection's restrictions, read once. Use it while the collection is locked. A folder's name ends with /."""

    def __init__(self, collection: Collection) -> None:
        self._restrictions = collection.restrictions
        self._exact: defaultdict[str, set[Rule]] = defaultdict(set)
        self._prefixed: defaultdict[str, set[Rule]] = defaultdict(set)
        for row in self._restrictions.prefetch_related("users", "groups"):
            self._add(Rule(row.source, row.prefix, Audience.from_restriction(row), row.follows))

    def covering(self, *names: str) -> frozenset[Rule]:
        rules = [rule for name in names for rule in self._exact.get(name, ())]
        for prefix, prefixed in self._prefixed.items():
            if any(name.startswith(prefix) for name in names):
                rules += prefixed
        return frozenset(rules)

    def unmet(self, rules: Iterable[Rule], *names: str) -> list[Rule]:
        """Those of the rules that keep out someone whom the restrictions on these names let in."""
        own = self.covering(*names)
        audiences = [rule.audience for rule in own if not rule.follows]
        return [
            rule
            for rule in rules
            if rule not in own and (rule.follows or not any(audience.within(rule.audience) for audience in audiences))
        ]

    def carry_over(self, old: str, new: str, prefix: bool = False) -> None:
        """Whoever may not see the old name may not see the new one either."""
        prefix, unmet = prefix or new.endswith("/"), self.unmet(self.covering(old), new)
        if audiences := [rule.audience for rule in unmet if not rule.follows]:
            row, is_new = self._restrictions.get_or_create(source=new, prefix=prefix, undecided=False)
            audience = Audience.common(audiences if is_new else [*audiences, Audience.from_restriction(row)])
            audience.apply(row)
            self._add(Rule(new, prefix, audience))
        for follows in sorted({rule.follows for rule in unmet if rule.follows}):
            self._hold(follows, new, prefix)

    def hold(self, old: str, new: str) -> bool:
        """Keep the new name for the owners, until one decides whether it is the old one.

        False if there is no need, because it is at least as restricted as the old one.
        """
        unmet = self.unmet(self.covering(old), new)
        for follows in sorted({rule.follows or old for rule in unmet}):
            self._hold(follows, new, new.endswith("/"))
        return bool(unmet)

    def release(self, name: str) -> None:
        """Drop the holds on a name, once they have passed to another."""
        if holds := {rule for rule in self._exact.get(name, ()) if rule.follows}:
            self._restrictions.filter(source=name, prefix=False, undecided=True).delete()
            self._exact[name] -= holds
            self._prefixed.get(f"{name}/", set()).difference_update(holds)

    def move_folder(self, old: str, new: str) -> None:
        """With the restrictions on parts of it, such as all names in it that start with "salary-"."""
        self.carry_over(old, new)
        parts = {prefix for prefix, rules in self._prefixed.items() if any(rule.prefix for rule in rules)}
        for prefix in sorted(prefix for prefix in parts if prefix.startswith(old)):
            self.carry_over(prefix, new + prefix.removeprefix(old), prefix=True)

    def _hold(self, follows: str, new: str, prefix: bool) -> None:
        """One hold is enough for all the names that have the same restrictions."""
        rules = {rule for rule in self.covering(follows) if not rule.follows}
        reasons = {rule.follows for rule in self.covering(new) if rule.follows}
        is_needless = rules and not self.unmet(rules, new, *reasons)
        if follows not in reasons and not is_needless:
            self._restrictions.create(source=new, prefix=prefix, undecided=True, follows=follows)
            self._add(Rule(new, prefix, Audience(), follows))

    def _add(self, rule: Rule) -> None:
        cover = Cover.from_names([(rule.source, rule.prefix)])
        for source in cover.sources:
            self._exact[source].add(rule)
        for prefix in cover.prefixes:
            self._prefixed[prefix].add(rule)
