"""Some prompts as a model has taken them in, ready to be continued or to score an answer."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence


@dataclass(frozen=True)
class Prompt:
    ids: list[int]
    spans: list[range]  # of its passages


@dataclass(frozen=True)
class Step:
    """The prediction of one token. The insides are those of the first row."""

    log_probs: Tensor  # rows × vocabulary
    attention: Tensor  # layers × the prompt's tokens, as the mean over heads
    states: Tensor  # layers × width, after each layer but the last


Steps = Generator[Step, Sequence[int], None]  # it is sent each row's next token


class Context(Protocol):
    prompts: Sequence[Prompt]  # one for each row

    def steps(self) -> Steps: ...

    def token_log_probs(self, target: Sequence[int]) -> Tensor:
        """Rows × the target's tokens."""


class EncoderDecoderContext:
    """For a model with an encoder. Each prompt is encoded alone, so none is padded."""

    def __init__(self, net: Any, prompts: Sequence[Prompt], fused: bool = False) -> None:
        self._net, self._start = net, net.generation_config.decoder_start_token_id
        states = [net.get_encoder()(torch.tensor([prompt.ids], device=net.device))[0][0] for prompt in prompts]
        self.prompts = [_concatenate(prompts)] if fused else prompts
        states = [torch.cat(states)] if fused else states
        self._given = {
            "encoder_outputs": (pad_sequence(states, batch_first=True),),
            "attention_mask": pad_sequence([state.new_ones(len(state)).long() for state in states], batch_first=True),
        }

    def steps(self) -> Steps:
        tokens, cache = [self._start] * len(self.prompts), None
        while True:
            ids = torch.tensor(tokens, device=self._net.device)[:, None]
            out = self._net(**self._given, decoder_input_ids=ids, cache=cache, **_OPEN)
            cache = out.cache
            tokens = list((yield _step(out.logits, out.cross_attentions, out.decoder_hidden_states)))

    def token_log_probs(self, target: Sequence[int]) -> Tensor:
        ids = torch.tensor([[self._start, *target[:-1]]] * len(self.prompts), device=self._net.device)
        return _target_log_probs(self._net(**self._given, decoder_input_ids=ids, use_cache=False).logits, target)


class CausalContext:
    """For a causal model. Rows are padded on the left, so that they all end together."""

    def __init__(self, net: Any, prompts: Sequence[Prompt]) -> None:
        self._net, self.prompts = net, prompts

    def steps(self) -> Steps:
        # The last token goes in by itself: the whole prompt's attention would take gigabytes.
        given = self._pad([prompt.ids[:-1] for prompt in self.prompts])
        cache = self._net(**given, use_cache=True, logits_to_keep=1).cache
        mask, tokens = given["attention_mask"], [prompt.ids[-1] for prompt in self.prompts]
        while True:
            ids = torch.tensor(tokens, device=self._net.device)[:, None]
            place, mask = mask.sum(1, keepdim=True), torch.cat([mask, torch.ones_like(ids)], 1)
            out = self._net(ids, attention_mask=mask, position_ids=place, cache=cache, **_OPEN)
            cache = out.cache
            tokens = list((yield _step(out.logits, out.attentions, out.hidden_states)))

    def token_log_probs(self, target: Sequence[int]) -> Tensor:
        rows = (self._pad([[*prompt.ids, *target[:-1]]]) for prompt in self.prompts)
        logits = [
            self._net(**row, use_cache=False, logits_to_keep=len(target)).logits[0, -len(target) :] for row in rows
        ]
        return _target_log_probs(torch.stack(logits), target)

    def _pad(self, rows: Sequence[Sequence[int]]) -> dict[str, Tensor]:
        own = [torch.tensor(row, device=self._net.device) for row in rows]
        ids, mask = (
            pad_sequence(tensors, batch_first=True, padding_side="left")
            for tensors in (own, [*map(torch.ones_like, own)])
        )
        return {"input_ids": ids, "attention_mask": mask, "position_ids": (mask.cumsum(1) - 1).clamp(min=0)}


_OPEN = {"use_cache": True, "output_attentions": True, "output_hidden_states": True}


def _step(logits: Tensor, attentions: Sequence[Tensor], states: Sequence[Tensor]) -> Step:
    # Some layers remember only a window of the prompt, which ends where the others do.
    rows = [layer[0, :, -1].float().mean(0) for layer in attentions]
    attention = pad_sequence(rows, batch_first=True, padding_side="left")
    return Step(logits[:, -1].float().log_softmax(-1), attention, torch.stack([layer[0, -1] for layer in states])[1:-1])


def _target_log_probs(logits: Tensor, target: Sequence[int]) -> Tensor:
    return logits.float().log_softmax(-1)[:, range(len(target)), list(target)]


def _concatenate(prompts: Sequence[Prompt]) -> Prompt:
    ids: list[int] = []
    spans = []
    for prompt in prompts:
        spans += [range(len(ids) + span.start, len(ids) + span.stop) for span in prompt.spans]
        ids += prompt.ids
    return Prompt(ids, spans)
