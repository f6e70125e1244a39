"""Add a sheet's answers to a collection: all of them or none, and none twice."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from feedback.fixes import curating, files, listing, saving, sources
from feedback.fixes.drafts import Draft, Finder, NamedSource
from feedback.fixes.sources import Cited
from feedback.fixes.wordings import add_wordings
from feedback.memory.similarity import wording_key
from feedback.models import Fix, FixSource
from search import limits
from search.inference import cache
from search.inference.encoder import Unavailable
from search.models import Collection, Index
from search.runs import assembly

_LEFT_ASIDE = (Fix.State.RETIRED, Fix.State.REPLACED)


@dataclass(frozen=True)
class Imported:
    added: int
    replaced: int  # rows that took the place of another answer to their question
    unchanged: int
    ignored_columns: Sequence[str]


@dataclass(frozen=True)
class _Row:
    draft: Draft
    questions: Sequence[str]
    sources: Sequence[Cited | FixSource]  # the latter has changed or gone, in a row that is not in force
    inherits: Sequence[int]

    @cached_property
    def keys(self) -> frozenset[str]:
        return frozenset(map(wording_key, self.questions))

    @property
    def cited(self) -> list[Cited]:
        return [one for one in self.sources if isinstance(one, Cited)]

    @property
    def documents(self) -> set[int]:
        named = (one.passage.document if isinstance(one, Cited) else one.document_id for one in self.sources)
        return {*self.inherits, *filter(None, named)}

    def is_said_by(self, fix: Fix) -> bool:
        """Whether the stored answer has all that the row has."""
        stored = [
            (source.document_id, source.text, (source.quote or source.text).split()) for source in fix.sources.all()
        ]
        cited = [
            (one.passage.document, one.passage.text, (one.quote or one.passage.text).split()) for one in self.cited
        ]
        return (
            unicodedata.normalize("NFC", fix.text) == unicodedata.normalize("NFC", self.draft.text)
            and (not cited or cited == stored)
            and self.keys <= {wording.key for wording in fix.wordings.all()}
            and set(self.inherits) <= set(fix.inherits)
        )


def import_answers(user: User, collection: Collection, sheet: files.Sheet) -> Imported:
    """A row in force replaces another answer to its question. Any other row gives way. Raises ValidationError."""
    rows = _resolve(Finder(collection), sheet.drafts)
    _embed(curating.live_index(collection), [question for row in rows for question in row.questions])
    with transaction.atomic():
        index = curating.begin(collection, {pk for row in rows for pk in row.documents})
        stored = defaultdict(list)
        for fix in listing.answers(collection, state=listing.ALL):
            for wording in fix.wordings.all():
                stored[wording.key].append(fix)
        aside = [row for row in rows if not _is_in_force(row.draft) and stored.keys().isdisjoint(row.keys)]
        changes = _changes([row for row in rows if _is_in_force(row.draft)], stored)
        claimed = {key for row, _earlier in changes for key in row.keys}
        for row, earlier in changes:
            fix = _answer(user, collection, row, earlier)
            saving.save(index, fix, row.questions, row.cited)
            if earlier:  # it has taken over their wordings, and some may be another row's
                foreign = claimed.intersection(fix.wordings.values_list("key", flat=True)) - row.keys
                fix.wordings.filter(key__in=foreign).delete()
        for row in aside:
            _set_aside(index, _answer(user, collection, row, []), row)
    replaced, written = sum(bool(earlier) for _row, earlier in changes), len(changes) + len(aside)
    return Imported(written - replaced, replaced, len(sheet.drafts) - written, sheet.ignored)


def _is_in_force(draft: Draft) -> bool:
    return draft.state == Fix.State.IN_FORCE and not draft.orphaned


def _resolve(finder: Finder, drafts: Mapping[int, Draft]) -> list[_Row]:
    """A row that repeats an earlier one is left out."""
    rows, asked, count = [], dict[str, int](), 0
    for number, draft in drafts.items():
        with files.in_row(number):
            questions = curating.valid_questions([draft.question, *draft.wordings])
            if (count := count + len(questions)) > limits.WORDINGS_PER_IMPORT:
                message = _("Import at most %(limit)s wordings at a time. Split the file here.")
                raise ValidationError(message % {"limit": limits.WORDINGS_PER_IMPORT})
            curating.valid_text(draft.text, draft.sources)
            found = [_source(finder, draft, named) for named in draft.sources]
            row = _Row(draft, questions, found, finder.inherited(draft.inherits))
            if _is_in_force(draft):
                if other := max(asked.get(key, 0) for key in row.keys):
                    if drafts[other] == draft:
                        continue
                    raise ValidationError(_("Row %(row)s has the same question. Keep one of them.") % {"row": other})
                asked |= dict.fromkeys(row.keys, number)
            rows.append(row)
    return rows


def _source(finder: Finder, draft: Draft, named: NamedSource) -> Cited | FixSource:
    """An answer that serves nobody keeps a source that has changed or gone, for its review."""
    written = draft.text and f"{draft.question}\n{draft.text}"
    if _is_in_force(draft):
        return finder.cite(named, written)
    document, words = finder.document(named.source), named.text or named.quote
    try:
        if words:
            return finder.cite(named, written)
    except ValidationError:
        if not document:
            raise
    return FixSource(document=document, name=named.source, text=words, quote=named.quote)


def _embed(index: Index, questions: Sequence[str]) -> None:
    try:
        cache.prefetch(assembly.resources(index).encoder(), questions)
    except Unavailable as problem:
        raise ValidationError(problem.message.translated()) from None


def _changes(rows: Sequence[_Row], stored: Mapping[str, Sequence[Fix]]) -> list[tuple[_Row, set[Fix]]]:
    """The rows to store, each with the answers that it replaces. One that another row replaces stands for none."""
    paired = [
        (row, {fix for key in row.keys for fix in stored.get(key, ()) if fix.state not in _LEFT_ASIDE}) for row in rows
    ]
    replaced = {fix for row, earlier in paired if not any(map(row.is_said_by, earlier)) for fix in earlier}
    return [(row, earlier) for row, earlier in paired if not any(map(row.is_said_by, earlier - replaced))]


def _answer(user: User, collection: Collection, row: _Row, earlier: Iterable[Fix]) -> Fix:
    """A text is restricted as those that it replaces were, so that deleting a column reveals nothing."""
    inherits, orphaned = set(row.inherits), row.draft.orphaned
    for old in earlier if row.draft.text else ():
        cited = {source.document_id or 0 for source in old.sources.all()}
        inherits |= {*old.inherits, *(cited - row.documents - {0})}
        orphaned |= old.orphaned
    fix = curating.new_answer(user, collection, row.questions[0], row.draft.text, inherits)
    fix.orphaned = fix.stale = orphaned
    return fix


def _set_aside(index: Index, fix: Fix, row: _Row) -> None:
    """Store one that overrules nothing. With nothing to review it is retired, or it would come into force."""
    is_lacking = len(row.cited) < len(row.sources)
    fix.stale |= is_lacking
    fix.retired = row.draft.state in _LEFT_ASIDE or not fix.stale
    fix.save()
    anchored = [sources.anchor(index, fix, one) if isinstance(one, Cited) else one for one in row.sources]
    for source in anchored:
        source.fix = fix
    FixSource.objects.bulk_create(anchored)
    add_wordings(index, fix, row.questions)
