"""Which models a collection should have."""

from collections.abc import Sequence
from typing import NamedTuple

from django.conf import settings
from django.db.models import Count, F, Sum

from search import plugins
from search.inference import remote_encoder, store
from search.models import Collection, Index, Job


class Pair(NamedTuple):
    encoder: str
    reranker: str


ENGLISH = Pair("sentence-transformers/all-MiniLM-L6-v2", "cross-encoder/ms-marco-MiniLM-L6-v2")
MULTILINGUAL = Pair("ibm-granite/granite-embedding-107m-multilingual", "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1")
ENGLISH_ENTAILMENT = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
MULTILINGUAL_ENTAILMENT = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"

# Shares of foreign text. The gap keeps a collection near the line from being rebuilt with each upload.
_TO_MULTILINGUAL, _BACK_TO_ENGLISH = 0.05, 0.01


def pair_of(index: Index) -> Pair:
    return Pair(store.unrevised(remote_encoder.unsized(index.encoder)), index.reranker)


def configured(default: Pair = ENGLISH) -> Pair:
    return Pair(settings.WHETSTONE_ENCODER or default.encoder, settings.WHETSTONE_RERANKER or default.reranker)


def entailment_for(reranker: str) -> str:
    """One that reads whatever languages the reranker may."""
    default = ENGLISH_ENTAILMENT if reranker == ENGLISH.reranker else MULTILINGUAL_ENTAILMENT
    return str(settings.WHETSTONE_ENTAILMENT or default)


def wanted(collection: Collection, current: Index | None) -> Pair:
    if collection.languages == Collection.Languages.AUTO:
        multilingual = _foreign_share(collection) >= (
            _BACK_TO_ENGLISH if _is_multilingual(current) else _TO_MULTILINGUAL
        )
    else:
        multilingual = collection.languages == Collection.Languages.MULTILINGUAL
    default = configured(MULTILINGUAL if multilingual else ENGLISH)
    pair = Pair(collection.encoder or default.encoder, collection.reranker or default.reranker)
    return pair._replace(encoder=store.unrevised(plugins.encoder_for(collection, *pair)))


def may_change(live: Index | None, arriving: Sequence[Job]) -> bool:
    """A cheap test, since `wanted` reads the whole collection. A turn back to English waits for the next tuning."""
    return live is None or (not _is_multilingual(live) and any(job.foreign >= _TO_MULTILINGUAL for job in arriving))


def _is_multilingual(index: Index | None) -> bool:
    return index is not None and bool(set(pair_of(index)) & set(MULTILINGUAL))


def _foreign_share(collection: Collection) -> float:
    """By documents or by length, whichever is larger, over what is indexed and what is about to be."""
    sums = {"all": Count("pk"), "some": Sum("foreign"), "size": Sum("characters")}
    sums["some_size"] = Sum(F("foreign") * F("characters"))
    parts = [collection.documents.aggregate(**sums), collection.jobs.filter(status=Job.Status.READ).aggregate(**sums)]
    total = {name: sum(part[name] or 0 for part in parts) for name in sums}
    return float(max(total["some"] / max(1, total["all"]), total["some_size"] / max(1, total["size"])))
