"""Tune the query encoder together with the rest of the search, so that it spends itself on what that gets wrong.

A fix or a thumbs-up moves its passage's vector towards its question, so there the softmax runs over the moved vectors,
and the wordings of one need are positives for each other. A graded passage keeps its vector.
"""

from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from feedback.finetune.loop import Example, report_progress, train
from feedback.finetune.objectives import Retriever, export_tuned, make_trainable

_SCALE, _GRADED_SCALE = 10, 20  # of cosines, in the softmax
_RATE, _GRADED_RATE = 1e-4, 2e-5  # many wordings of few needs can take the higher one
_MARGIN = 0.03  # in cosine, by which a passage must lead for an unjudged question to be labelled with it
_TUNED_SHARE = 0.6  # of each weight, and the rest is the stock model's (WiSE-FT; Wortsman et al., 2022)
_REHEARSAL = 5  # the weight of a rehearsed text's drift from its stock vector


class QueryEncoder(Retriever):
    """An example has the `row` of its passage, and may be `graded`. One without a row is to keep its vector."""

    epochs, batch = 3, 16

    def embed(self, texts: Sequence[str]) -> Tensor:
        if not texts:
            return self.vectors[:0]
        return torch.from_numpy(self.model.encode(list(texts), prompt=self.asking, normalize_embeddings=True))

    def remember(self, examples: Sequence[Example], vectors: Tensor) -> None:
        """Start a memory of these examples. Each is then known by its `place` among them."""
        self.memory = vectors.clone()
        self.rows = torch.tensor([example.get("row", 0) for example in examples])
        self.pulls = torch.tensor([float(example["weight"]) if _is_exemplar(example) else 0.0 for example in examples])

    def moved(self) -> Tensor:
        return self.vectors.index_add(0, self.rows, self.pulls[:, None] * self.memory)

    def losses(self, batch: Sequence[Example]) -> Tensor:
        questions, moved = self.questions(batch), self.moved()
        directions, losses = normalize(moved), []
        for example, question in zip(batch, questions, strict=True):
            before = self.memory[example["place"]].clone()
            if _is_exemplar(example):
                row = example["row"]
                to_own = question @ normalize(moved[row] - example["weight"] * before, dim=0)  # without itself
                cosines = (directions @ question).index_put((torch.tensor(row),), to_own)
                losses.append(-(_SCALE * cosines).log_softmax(0)[row])
                self.memory[example["place"]] = question.detach()
            elif "row" in example:
                losses.append(-(_GRADED_SCALE * self.vectors @ question).log_softmax(0)[example["row"]])
            else:
                losses.append(_REHEARSAL * (1 - question @ before))
        return torch.stack(losses)

    def self_label(self, texts: Sequence[str], vectors: Tensor) -> list[Example]:
        """Those of the unjudged questions that the memory clearly gives to a passage which it knows."""
        if len(self.vectors) < 2:
            return []
        cosines, rows = (vectors @ normalize(self.moved()).T).topk(2)
        known = set(self.rows[self.pulls > 0].tolist())
        return [
            {"question": text, "row": row, "weight": 1.0}
            for text, (first, second), row in zip(texts, cosines.tolist(), rows[:, 0].tolist(), strict=True)
            if first - second > _MARGIN and row in known
        ]


def _is_exemplar(example: Example) -> bool:
    return "row" in example and not example.get("graded")


def tune(job: dict[str, Any], folder: Path) -> None:
    """Leaves the export of the models' mean (a model soup; Wortsman et al., 2022), and each one's vectors."""
    objective, count = QueryEncoder(job["model"], folder), job["models"]
    texts = list({*(example["question"] for example in job["examples"]), *job["unlabelled"], *job["rehearsed"]})
    stock_vectors = dict(zip(texts, objective.embed(texts), strict=True))
    unlabelled = objective.embed(job["unlabelled"])

    def remember(examples: Sequence[Example]) -> None:
        objective.remember(examples, torch.stack([stock_vectors[example["question"]] for example in examples]))

    make_trainable(objective.model)
    trained = {name: weights for name, weights in objective.model.named_parameters() if weights.requires_grad}
    stock, mean, embedded = deepcopy(trained), dict.fromkeys(trained, torch.zeros(())), []
    rate = fmean(_RATE if _is_exemplar(example) else _GRADED_RATE for example in job["examples"])
    for at in range(count):
        examples = [example for example in job["examples"] if example["held_out_by"] != at]
        examples += ({"question": text, "weight": 1.0} for text in job["rehearsed"])
        remember(examples)
        examples += objective.self_label(job["unlabelled"], unlabelled)
        remember(examples)
        objective.model.load_state_dict(stock, strict=False)
        train(
            objective,
            [(objective.model.eval(), rate)],  # dropout would double the time
            [example | {"place": place} for place, example in enumerate(examples)],
            job["seconds"] / count,
            lambda done, at=at: report_progress((at + done) / count),  # type: ignore[misc]
        )
        blended = {name: stock[name].detach().lerp(weights.detach(), _TUNED_SHARE) for name, weights in trained.items()}
        objective.model.load_state_dict(blended, strict=False)
        embedded.append(objective.embed(job["to_embed"]).numpy())
        mean = {name: mean[name] + weights.detach() / count for name, weights in trained.items()}
    np.save(folder / "embedded.npy", np.array(embedded))
    objective.model.load_state_dict(mean, strict=False)
    objective.model.save(str(folder / "tuned"), create_model_card=False)
    export_tuned(objective.kind, folder, job["name"])
