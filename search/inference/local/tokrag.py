"""Tok-RAG's rule for one token: whether the passages' proposal is more benefit than harm (Xu et al., 2025)."""

import torch
from torch import Tensor
from torch.nn.functional import cosine_similarity

from search.inference.generation import TokenOrigin
from search.inference.local.contexts import Prompt, Step
from search.inference.local.model import Model

_DIVERGES = 5e-7
_CANDIDATES = (2, 3)  # that stand for each prediction, as in the authors' code: over all words, the two look alike


def choose(model: Model, prompt: Prompt, informed: Step, alone: Step) -> tuple[int, TokenOrigin]:
    """From the predictions with and without the passages."""
    ours, own = int(informed.log_probs[0].argmax()), int(alone.log_probs[0].argmax())
    if ours == own:
        return ours, "both"
    places = [at for span in prompt.spans for at in span]
    layers = [torch.cat([model.early_logits(step.states), step.log_probs]).log_softmax(1) for step in (informed, alone)]
    attention, words = informed.attention[:, places], model.net.get_input_embeddings().weight.float()
    layer = fusion_layer(attention, *layers)
    rising = int((layers[0][-1] - layers[0][layer]).argmax())
    read = words[[prompt.ids[at] for at in places]]
    suggested = retrieved(attention[layer], read, words[rising])
    best = informed.log_probs[0].topk(_CANDIDATES[0]), alone.log_probs[0].topk(_CANDIDATES[1])
    with_passages, without = (top.values.exp() @ words[top.indices] for top in best)
    return (ours, "passages") if benefit(with_passages, suggested, without) > 0 else (own, "model")


def fusion_layer(attention: Tensor, informed: Tensor, alone: Tensor) -> int:
    """Halfway between the layer that attends most to the passages, and the first at which they change the course."""
    moves = [divergence(layers[:-1], layers[1:]) for layers in (informed, alone)]
    parted = ((moves[0] - moves[1]).abs() > _DIVERGES).nonzero()
    return (int(attention.sum(1).argmax()) + (int(parted[0]) + 1 if len(parted) else len(informed) - 1)) // 2


def divergence(one: Tensor, other: Tensor) -> Tensor:
    """Jensen–Shannon, between rows of log-probabilities."""
    mean = torch.logaddexp(one, other) - torch.tensor(2.0).log()
    return (one.exp() * (one - mean) + other.exp() * (other - mean)).sum(-1) / 2


def retrieved(attention: Tensor, read: Tensor, rising: Tensor) -> Tensor:
    """The word that the passages suggest: their tokens' embeddings, by attention and by likeness to the rising word.

    The product is divided by its sum. The paper's softmax of such small numbers would be flat.
    """
    weights = attention * (read @ rising).softmax(0)
    return weights @ read / weights.sum()


def benefit(informed: Tensor, suggested: Tensor, alone: Tensor) -> float:
    """Positive if the informed prediction is nearer to the passages' word than to the model's own."""
    return float(cosine_similarity(informed, suggested, 0) - cosine_similarity(informed, alone, 0))
