"""A causal or a sequence-to-sequence model behind one interface: prompts in, next-token distributions out."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer

from search.inference.local.contexts import CausalContext, Context, EncoderDecoderContext, Prompt
from search.messages import Problem
from search.messages import gettext_noop as _

ANSWER_TOKENS = 48
_QUESTION_TOKENS, _PASSAGE_TOKENS, _WINDOW = 128, 320, 1_536
_INSTRUCTION = "Answer the question in a few words."
_SLOT = "\ue000"
_LEGIBLE = 0.8  # the share of a text's letters that must survive the tokenizer
_FINAL_NORMS = ("final_layer_norm", "norm", "ln_f", "layer_norm", "final_layernorm")


@dataclass(frozen=True)
class Model:
    net: Any
    tokenizer: Any

    @classmethod
    def named(cls, name: str) -> "Model":
        """On a GPU if there is one. Raises Problem."""
        try:
            kind = (
                AutoModelForSeq2SeqLM if AutoConfig.from_pretrained(name).is_encoder_decoder else AutoModelForCausalLM
            )
            gpu = torch.cuda.is_available()
            # Only eager attention gives its weights.
            net = kind.from_pretrained(name, dtype="auto" if gpu else torch.float32, attn_implementation="eager")
            return cls(net.to("cuda" if gpu else "cpu").eval(), AutoTokenizer.from_pretrained(name))
        except (OSError, ValueError) as error:
            raise Problem(
                _(
                    "The local model %(name)s could not be loaded (%(cause)s). An operator should check its name and "
                    "the connection to huggingface.co."
                ),
                name=name,
                cause=type(error).__name__,
            ) from error

    @property
    def is_causal(self) -> bool:
        return not self.net.config.is_encoder_decoder

    def reads(self, text: str) -> bool:
        """flan-t5, for one, has no tokens for Chinese."""
        return sum(map(str.isalnum, self.text(self._ids(text)))) >= _LEGIBLE * sum(map(str.isalnum, text))

    def text(self, tokens: Sequence[int]) -> str:
        return str(self.tokenizer.decode(list(tokens), skip_special_tokens=True))

    def target(self, answer: str) -> list[int]:
        """The tokens that would write it. One that is cut short has no end."""
        space = " " if self.is_causal and not self.tokenizer.chat_template else ""
        tokens = self._ids(space + " ".join(answer.split()))
        return [*tokens, self.tokenizer.eos_token_id][:ANSWER_TOKENS]

    def has_ended(self, tokens: Sequence[int]) -> bool:
        ends = self.net.generation_config.eos_token_id
        if tokens[-1] in (self.tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])):
            return True
        return len(tokens) >= ANSWER_TOKENS or "\n" in self.text(tokens).lstrip()

    def prompt(self, question: str, passages: Sequence[str]) -> Prompt:
        """Passages are shortened alike until they fit."""
        head, tail = self._frame()
        ids = head + self._ids(f"{_INSTRUCTION}\n\n")
        asked = self._ids(f"Question: {question}")[:_QUESTION_TOKENS] + tail
        window = min(getattr(self.net.config, "max_position_embeddings", _WINDOW), _WINDOW)
        gap, room = self._ids("\n\n"), (window - ANSWER_TOKENS - len(ids) - len(asked)) // max(1, len(passages))
        spans = []
        for passage in passages:
            own = self._ids(passage)[: max(1, min(_PASSAGE_TOKENS, room - len(gap)))]
            spans.append(range(len(ids), len(ids) + len(own)))
            ids += own + gap
        return Prompt(ids + asked, spans)

    def together(self, question: str, passages: Sequence[str]) -> Context:
        return self._context([self.prompt(question, passages)])

    def apart(self, question: str, passages: Sequence[str]) -> Context:
        return self._context([self.prompt(question, [passage]) for passage in passages])

    def fused(self, question: str, passages: Sequence[str]) -> Context:
        """Encoded apart, and decoded together."""
        if self.is_causal:
            raise Problem(_("Fusion-in-Decoder needs a model with an encoder, such as flan-t5. Choose another reader."))
        return EncoderDecoderContext(self.net, [self.prompt(question, [passage]) for passage in passages], fused=True)

    def early_logits(self, states: Tensor) -> Tensor:
        """What inner layers' states would predict, were they the last."""
        decoder = self.net.get_decoder()
        norm = next((getattr(decoder, name) for name in _FINAL_NORMS if getattr(decoder, name, None)), None)
        scale = states.shape[-1] ** -0.5 if getattr(self.net.config, "scale_decoder_outputs", False) else 1
        return self.net.get_output_embeddings()(scale * (norm(states) if norm else states)).float()

    def _context(self, prompts: Sequence[Prompt]) -> Context:
        return CausalContext(self.net, prompts) if self.is_causal else EncoderDecoderContext(self.net, prompts)

    def _ids(self, text: str) -> list[int]:
        """A “</s>” in a document is ordinary text."""
        special = set(self.tokenizer.all_special_ids) - {self.tokenizer.unk_token_id} | {self.tokenizer.eos_token_id}
        ids = self.tokenizer(text, add_special_tokens=False, split_special_tokens=True, verbose=False)["input_ids"]
        return [token for token in ids if token not in special]

    def _frame(self) -> tuple[list[int], list[int]]:
        """The model's own tokens before and after a request."""
        tokenizer = self.tokenizer
        if self.is_causal and tokenizer.chat_template:
            chat = [{"role": "user", "content": _SLOT}]
            around = tokenizer.apply_chat_template(
                chat, tokenize=False, add_generation_prompt=True, enable_thinking=False
            )
            head, tail = (tokenizer(part, add_special_tokens=False)["input_ids"] for part in around.split(_SLOT))
            return head, tail
        marks, cue = tokenizer("")["input_ids"], self._ids("\nAnswer:")
        return (marks, cue) if self.is_causal else (marks[:-1], cue + marks[-1:])


@lru_cache(2)
def load(name: str, adapter: Path | None = None) -> Model:
    """For writing. The adapter is merged in, so it costs no time."""
    model = Model.named(name)
    if adapter:
        from peft import PeftModel

        PeftModel.from_pretrained(model.net, str(adapter)).merge_adapter()  # it changes the model in place
        model.net.eval()
    return model
