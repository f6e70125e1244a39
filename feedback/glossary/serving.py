"""The accepted entries, as searches use them. Each run looks them up, so a change reaches every process at once."""

from weakref import WeakKeyDictionary

from feedback.models import GlossaryEntry
from search.core.glossary import Definition, Glossary
from search.models import Run

_OF_RUN: WeakKeyDictionary[Run, Glossary] = WeakKeyDictionary()


def load_glossary(collection_id: int) -> Glossary:
    accepted = GlossaryEntry.objects.filter(collection=collection_id, state=GlossaryEntry.State.ACCEPTED)
    return Glossary(tuple(Definition(*row) for row in accepted.order_by().values_list("term", "meaning")))


def glossary_for(run: Run) -> Glossary:
    """One query, however many pipelines are built for the run."""
    if (glossary := _OF_RUN.get(run)) is None:
        glossary = _OF_RUN[run] = load_glossary(run.collection_id)
    return glossary
