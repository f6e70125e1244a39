"""The ways to read evidence. Each writes an answer greedily, and gives any answer's likelihood for training."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import torch
from torch import Tensor

from search.inference import generation
from search.inference.generation import GenerationRequest, GenerationResult, Token
from search.inference.local import tokrag
from search.inference.local.contexts import Context, Prompt, Step
from search.inference.local.model import Model
from search.messages import Problem
from search.messages import gettext_noop as _

_WORD = re.compile(r"[\w\ufffd]")


class Reader(Protocol):
    def take_in(self, model: Model, question: str, passages: Sequence[str]) -> Context: ...

    def write(self, model: Model, request: GenerationRequest) -> GenerationResult: ...

    def log_likelihood(self, priors: Tensor, token_log_probs: Tensor) -> Tensor:
        """Of an answer, from a logit for each passage and what `take_in`'s rows make of its tokens."""


@dataclass(frozen=True)
class Whole:
    """One decoder sees all passages: in one prompt or, as Fusion-in-Decoder, each encoded apart."""

    fused: bool = False

    def take_in(self, model: Model, question: str, passages: Sequence[str]) -> Context:
        return (model.fused if self.fused else model.together)(question, passages)

    def write(self, model: Model, request: GenerationRequest) -> GenerationResult:
        context = self.take_in(model, request.question, request.passages)
        tokens, steps = _greedy(model, context, lambda step: step.log_probs[0])
        return GenerationResult(model.text(tokens), _attention_shares(model, context.prompts[0], steps))

    def log_likelihood(self, priors: Tensor, token_log_probs: Tensor) -> Tensor:
        return token_log_probs.sum()


class TokRag(Whole):
    """It writes with and without the passages, and settles each token that the two disagree on (Xu et al., 2025)."""

    def write(self, model: Model, request: GenerationRequest) -> GenerationResult:
        context = model.together(request.question, request.passages)
        streams, prompt = (context.steps(), model.together(request.question, ()).steps()), context.prompts[0]
        (informed, alone), steps = map(next, streams), []
        tokens: list[int] = []
        told: list[Token] = []
        while True:
            token, origin = tokrag.choose(model, prompt, informed, alone)
            tokens.append(token)
            steps.append(informed)
            # A token may be half a character, which then counts as the next one's.
            if piece := model.text(tokens).rstrip("\ufffd")[sum(len(earlier.text) for earlier in told) :]:
                told.append(Token(piece, origin))
            if model.has_ended(tokens):
                return GenerationResult(model.text(tokens), _attention_shares(model, prompt, steps), tuple(told))
            informed, alone = (stream.send([token]) for stream in streams)


class _Mixture:
    def take_in(self, model: Model, question: str, passages: Sequence[str]) -> Context:
        return model.apart(question, passages)


class ByToken(_Mixture):
    """p(y) = Π_t Σ_d p(d) p(y_t | d, y_<t): RAG-Token, and REPLUG's ensemble. They differ in where p(d) comes from."""

    def write(self, model: Model, request: GenerationRequest) -> GenerationResult:
        priors = _priors(model, request)
        context = self.take_in(model, request.question, request.passages)
        tokens, steps = _greedy(model, context, lambda step: _marginalize(priors, step.log_probs))
        credit = [(priors + step.log_probs[:, token]).softmax(0) for step, token in zip(steps, tokens, strict=True)]
        return GenerationResult(model.text(tokens), _normalize(torch.stack(credit[:-1] or credit).mean(0)))

    def log_likelihood(self, priors: Tensor, token_log_probs: Tensor) -> Tensor:
        return _marginalize(priors, token_log_probs).sum()


class BySequence(_Mixture):
    """p(y) = Σ_d p(d) Π_t p(y_t | d, y_<t): RAG-Sequence. Each passage proposes an answer, and all score each."""

    def write(self, model: Model, request: GenerationRequest) -> GenerationResult:
        priors, context = _priors(model, request), self.take_in(model, request.question, request.passages)
        scored = {answer: context.token_log_probs(answer) for answer in dict.fromkeys(_proposals(model, context))}
        best = max(scored, key=lambda answer: float(self.log_likelihood(priors, scored[answer])))
        return GenerationResult(model.text(best), _normalize((priors + scored[best].sum(1)).softmax(0)))

    def log_likelihood(self, priors: Tensor, token_log_probs: Tensor) -> Tensor:
        return _marginalize(priors, token_log_probs.sum(1, keepdim=True))[0]


READERS: dict[generation.Reader, Reader] = {
    "concatenation": Whole(),
    "fid": Whole(fused=True),
    "tok_rag": TokRag(),
    "rag_sequence": BySequence(),
    "rag_token": ByToken(),
    "replug": ByToken(),
}


@torch.no_grad()
def write(model: Model, request: GenerationRequest) -> GenerationResult:
    """With no passages it answers from memory. Raises Problem."""
    if not model.reads(" ".join((request.question, *request.passages[:1]))) or not model.reads(request.question):
        raise Problem(_("The local model %(name)s does not read this language."), name=request.model)
    reader = READERS[request.reader if request.passages else "concatenation"]
    written, apart = reader.write(model, request), reader not in (READERS["concatenation"], READERS["tok_rag"])
    prompt = model.prompt(request.question, request.passages[: 1 if apart else None])
    return replace(written, text=written.text.strip().partition("\n")[0], prompt=model.text(prompt.ids))


def _greedy(model: Model, context: Context, scores: Callable[[Step], Tensor]) -> tuple[list[int], list[Step]]:
    stream = context.steps()
    steps = [next(stream)]
    tokens = [int(scores(steps[0]).argmax())]
    while not model.has_ended(tokens):
        steps.append(stream.send(tokens[-1:] * len(context.prompts)))
        tokens.append(int(scores(steps[-1]).argmax()))
    return tokens, steps


def _proposals(model: Model, context: Context) -> list[tuple[int, ...]]:
    """Each row's own greedy answer."""
    stream = context.steps()
    rows: list[tuple[int, ...]] = [(token,) for token in next(stream).log_probs.argmax(1).tolist()]
    while not all(ended := [model.has_ended(row) for row in rows]):
        following = stream.send([row[-1] for row in rows]).log_probs.argmax(1).tolist()
        rows = [row if done else (*row, token) for row, done, token in zip(rows, ended, following, strict=True)]
    return rows


def _priors(model: Model, request: GenerationRequest) -> Tensor:
    return torch.tensor(request.priors, device=model.net.device)


def _marginalize(priors: Tensor, log_probs: Tensor) -> Tensor:
    """log Σ_d p(d) exp(log_probs[d]), for each column."""
    return (priors.log_softmax(0)[:, None] + log_probs).logsumexp(0)


def _attention_shares(model: Model, prompt: Prompt, steps: Sequence[Step]) -> tuple[float, ...]:
    """Each passage's share of the attention that their words got. Attention idles on punctuation, which is ignored."""
    attention = torch.stack([step.attention[:, : len(prompt.ids)].mean(0) for step in steps[:-1] or steps]).mean(0)
    marks = {token for token in set(prompt.ids) if not _WORD.search(model.text([token]))}
    words = ([at for at in span if prompt.ids[at] not in marks] for span in prompt.spans)
    return _normalize(torch.tensor([float(attention[places].sum()) for places in words]))


def _normalize(amounts: Tensor) -> tuple[float, ...]:
    return tuple(round(share, 4) for share in (amounts / amounts.sum().clamp(min=1e-12)).tolist())
