"""The accepted entries, as searches use them. Each run looks them up, so a change reaches every process at once."""

from collections.abc import Sequence

from feedback.models import GlossaryEntry
from search import table_cache
from search.core.glossary import Definition, Glossary


@table_cache.cached(GlossaryEntry)
def load_glossary(collection_id: int) -> Glossary:
    return load_glossaries([collection_id])[collection_id]


def load_glossaries(collections: Sequence[int]) -> dict[int, Glossary]:
    accepted = GlossaryEntry.objects.filter(collection__in=collections, state=GlossaryEntry.State.ACCEPTED)
    definitions: dict[int, list[Definition]] = {pk: [] for pk in collections}
    for pk, term, meaning in accepted.order_by().values_list("collection", "term", "meaning"):
        definitions[pk].append(Definition(term, meaning))
    return {pk: Glossary(tuple(own)) for pk, own in definitions.items()}
