"""Token merging: a BERT-style cross-encoder that spends less work on the passage tokens that the question ignores.

After a layer's attention, the passage tokens that drew the most attention stay as anchors. Each of the others is
averaged into its nearest anchor, which then counts for all its members in later attention (the proportional attention
of Bolya et al., "Token Merging", 2023). The last layer computes only the first token, since nothing else is read.
"""

from typing import Any

import torch
from torch import Tensor, nn

FAMILIES = ("bert", "roberta", "xlm-roberta")
FEWEST_ANCHORS = 20
_ALL_TOKENS_WEIGHT = 0.3  # weight of the attention from all tokens, beside that from the question's


def kept_shares(layers: int) -> list[float]:
    """The share of passage tokens that each layer hands on. Matching happens early, so the first sixth keeps all."""
    by_depth = (1.0, 0.8, 0.45, 0.5, 0.5, 0.5)
    return [by_depth[6 * layer // layers] ** (6 / layers) for layer in range(layers)]


class TokenMergingReranker(nn.Module):
    """Scores one unpadded pair, whose first `question_length` tokens are the question."""

    def __init__(self, model: Any, shares: list[float] | None = None) -> None:
        super().__init__()
        self.model = model
        self.shares = shares or kept_shares(model.config.num_hidden_layers)

    def forward(self, ids: Tensor, types: Tensor, question_length: Tensor) -> Tensor:
        base = self.model.base_model
        states = base.embeddings(input_ids=ids, token_type_ids=types)[0]
        members = torch.ones_like(states[:, 0])
        *layers, last = base.encoder.layer
        for layer, share in zip(layers, self.shares, strict=False):
            states, attention = self._attend(layer, states, states, members)
            if share < 1:
                states, members = _merge_tokens(states, members, attention, question_length, share)
            states = layer.output(layer.intermediate(states), states)
        first, _ = self._attend(last, states[:1], states, members)
        first = last.output(last.intermediate(first), first)[None]
        return self.model.classifier(first if base.pooler is None else base.pooler(first))[0]

    def _attend(self, layer: Any, queries: Tensor, states: Tensor, members: Tensor) -> tuple[Tensor, Tensor]:
        heads, width = self.model.config.num_attention_heads, self.model.config.hidden_size
        own, size = layer.attention.self, width // heads
        query = own.query(queries).reshape(-1, heads, size).permute(1, 0, 2)
        key = own.key(states).reshape(-1, heads, size).permute(1, 2, 0)
        value = own.value(states).reshape(-1, heads, size).permute(1, 0, 2)
        scores = query @ key * size**-0.5
        attention = (scores + members.log()).softmax(-1)
        mixed = (attention @ value).permute(1, 0, 2).reshape(-1, width)
        return layer.attention.output(mixed, queries), attention


def _merge_tokens(
    states: Tensor, members: Tensor, attention: Tensor, cut: Tensor, share: float
) -> tuple[Tensor, Tensor]:
    drawn = attention.sum(0)
    weight = (drawn[:cut].mean(0) + _ALL_TOKENS_WEIGHT * drawn.mean(0))[cut:] + 1e-9
    passage = states[cut:]
    count = torch.ones_like(weight).sum()
    kept = torch.minimum(count, (count * share).clamp(min=FEWEST_ANCHORS)).long()
    anchors = passage[weight.argsort(descending=True)[:kept]]
    nearest = (anchors @ passage.T - (anchors * anchors).sum(1, keepdim=True) / 2).argmax(0)
    belongs = (nearest[None] == torch.arange(kept)[:, None]).float()
    weighted = belongs * weight
    merged = weighted @ passage / weighted.sum(1, keepdim=True).clamp(min=1e-12)
    sizes = (belongs * members[cut:]).sum(1).clamp(min=1e-6)
    return torch.cat([states[:cut], merged]), torch.cat([members[:cut], sizes])
