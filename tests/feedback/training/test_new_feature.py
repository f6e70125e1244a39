"""A retriever with a feature of its own is one class and its registration. Nothing else needs to know the feature."""

from dataclasses import dataclass, replace

import pytest
from django.urls import reverse

from feedback.releases import serving
from search.pipeline import registry
from search.pipeline.resources import Resources
from search.pipeline.retrieve.retrievers import HybridRetriever
from tests.feedback.driving import item, order, run_of
from tests.feedback.training.conftest import question

BONUS = 0.1


@dataclass(frozen=True)
class FigureRetriever:
    """Prefers passages that state a figure."""

    resources: Resources

    def retrieve(self, query, filters, count, also=()):
        candidates = []
        for candidate in HybridRetriever(self.resources).retrieve(query, filters, count, also):
            figure = BONUS if any(map(str.isdigit, candidate.passage.text)) else 0.0
            candidates.append(replace(candidate, features=candidate.features | {"figure": figure}))
        return sorted(candidates, key=lambda candidate: -candidate.score)


@pytest.fixture
def use_retriever(shop, monkeypatch):
    monkeypatch.setitem(registry.RETRIEVERS, "figures", FigureRetriever)
    monkeypatch.setitem(registry.CHOICES, "retriever", tuple(registry.RETRIEVERS))  # as the module does on import

    def use(name):
        shop.methods = {"retriever": name}
        shop.save(update_fields=["methods"])

    return use


def test_a_new_feature_gets_a_weight_and_serves_with_it(shop, use_retriever, teach, train, api):
    use_retriever("figures")
    before = run_of(api, question("broom"), learn=False)
    assert order(before)[0] == "index broom" and item(before, "page broom")["shares"]["figure"] == BONUS

    teach()
    assert train(parts=["ranker"])["release"] == 1
    weight = serving.live(shop.live_index()).config.ranker().weights["figure"]
    after = run_of(api, question("broom"), learn=False)
    best = after["evidence"][0]
    assert weight > 1 and best["source"] == "page broom"
    assert best["shares"]["figure"] == pytest.approx(weight * BONUS)
    assert sum(best["shares"].values()) == pytest.approx(best["score"])

    use_retriever("hybrid")
    assert "figure" not in item(run_of(api, question("broom"), learn=False), "page broom")["shares"]


def test_a_ranker_that_was_trained_without_a_feature_gives_it_the_default_weight(use_retriever, teach, train, api):
    teach()
    assert train(parts=["ranker"])["release"] == 1
    use_retriever("figures")
    run = run_of(api, question("broom"), learn=False)
    assert run["release"].endswith("-r1") and item(run, "page broom")["shares"]["figure"] == BONUS


def test_debug_mode_shows_a_new_feature(shop, use_retriever, api, client):
    use_retriever("figures")
    run = run_of(api, question("broom"), learn=False)
    client.force_login(shop.owner)
    assert "figure</th><td>+0.10" in client.get(reverse("debug", args=[run["id"]])).text
