"""What edits do to a written answer."""

from collections.abc import Sequence
from dataclasses import replace

from search.core import edits as v
from search.core.answer import Sentence
from search.core.question import Flag
from search.core.record import AppliedEdit


def flags(edits: Sequence[AppliedEdit]) -> tuple[Flag, ...]:
    """What the answerer is to leave out."""
    latest = _latest(edits).items()
    return tuple(
        Flag(text, applied.edit.reason) for text, applied in latest if isinstance(applied.edit, v.FlagSentence)
    )


def rating(edits: Sequence[AppliedEdit]) -> int | None:
    """Of the answer as it stands: a later correction makes it another answer."""
    return edits[-1].edit.value if edits and isinstance(edits[-1].edit, v.Rate) else None


def apply_edits(written: Sequence[Sentence], edits: Sequence[AppliedEdit]) -> tuple[Sentence, ...]:
    """A user's sentence cites nothing. It stays in its place even when the answer around it is written anew.

    One that corrects the lead takes the place of that sentence in the excerpt too.
    """
    latest, sentences = _latest(edits), []
    for sentence in written:
        if not (applied := latest.get(sentence.text)):
            sentences.append(sentence)
        elif isinstance(applied.edit, v.RewriteSentence):
            own = Sentence(applied.edit.text, "user", (), sentence.gap, sentence.id, applied.id)
            sentences.append(replace(own, kind=sentence.kind, excerpt=sentence.excerpt, key=sentence.key))
    placed = {sentence.edit for sentence in sentences}
    for applied in latest.values():
        if isinstance(applied.edit, v.RewriteSentence) and applied.id not in placed:
            at = min(applied.position or 0, len(sentences))
            gap = sentences[-1].gap if len(sentences) > 1 or (sentences and sentences[0].gap) else " "
            sentences.insert(at, Sentence(applied.edit.text, "user", (), gap, f"u{applied.id}", applied.id))
            if at == 0 and len(sentences) > 1 and not sentences[1].gap:
                sentences[1] = replace(sentences[1], gap=" " if sentences[1].origin != "model" else "\n\n")
    return tuple(sentences)


def _latest(edits: Sequence[AppliedEdit]) -> dict[str, AppliedEdit]:
    return {applied.sentence.text: applied for applied in edits if applied.sentence}
