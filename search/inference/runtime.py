"""ONNX inference for exported encoders and cross-encoders.

Each text runs alone and unpadded on one core, with as many at once as there are cores. That wastes nothing on padding,
and a text's vector does not depend on its neighbours, as it would in a quantised batch.
"""

import hashlib
import json
import math
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax
from tokenizers import Encoding, Tokenizer

from search.core.vectors import Floats
from search.inference import anchors, footprint
from search.messages import Message
from search.text.language import is_chinese
from search.workload import usable_cores

QUESTION_TOKENS = 96  # of a pair; the rest of the window is the passage's
MISMATCH_STATUS = 3  # of an export process whose model failed the parity check
UNRELATED_SCORE, ANSWERING_SCORE = -11.3, 1.7  # the anchors' means, on the scale of the default English reranker
_CHINESE = "员工每年享有带薪假期请提前向经理申请并填写报销单据"
_tokenizers: dict[bytes, Tokenizer] = {}


@cache
def thread_pool(process: int) -> ThreadPoolExecutor:
    """One pool a process: threads do not survive a fork."""
    return ThreadPoolExecutor(min(usable_cores(), 16), thread_name_prefix="inference")


def _tokenizer(path: Path) -> Tokenizer:
    """Models with the same vocabulary share one tokenizer: a multilingual one takes 280 MB."""
    digest = hashlib.sha256(path.read_bytes()).digest()
    if digest not in _tokenizers:
        tokenizer = Tokenizer.from_file(str(path))
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # "[SEP]" in a document is ordinary text
        _tokenizers[digest] = tokenizer
    return _tokenizers[digest]


def knows_chinese(tokenizer: Tokenizer) -> bool:
    """An English vocabulary loses most Chinese characters, or spells them in bytes at several tokens each."""
    ids = tokenizer.encode(_CHINESE, add_special_tokens=False).ids
    return "".join(tokenizer.decode(ids).split()) == _CHINESE and len(ids) <= len(_CHINESE) + 1


class OnnxModel:
    @footprint.measured()
    def __init__(self, folder: Path) -> None:
        import onnxruntime

        self._config = json.loads((folder / "model.json").read_text(encoding="utf-8"))
        self.name: str = self._config["name"]
        self.window: int = self._config["window"]
        self._tokenizer = _tokenizer(folder / "tokenizer.json")
        self.multilingual = knows_chinese(self._tokenizer)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # it would plan memory anew for every length
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(folder / "model.onnx", options, ["CPUExecutionProvider"])
        self._inputs = [node.name for node in self._session.get_inputs()]

    def count(self, texts: Sequence[str]) -> list[int]:
        return [len(self._tokens(text)) for text in texts]

    def reads(self, question: str) -> bool:
        return self.multilingual or not is_chinese(question)

    def _tokens(self, text: str, most: int | None = None) -> Encoding:
        tokens = self._tokenizer.encode(text, add_special_tokens=False)
        if most is not None:
            tokens.truncate(most)
        return tokens

    @footprint.measured()
    def _run(self, texts: Sequence[str], question: Encoding | None = None, prompt_length: int = 0) -> Floats:
        marks = self._tokenizer.num_special_tokens_to_add(question is not None)
        room, join = self.window - marks - len(question or ()), self._tokenizer.post_process

        def one(text: str) -> Floats:
            own = self._tokens(text, room)
            tokens = join(own) if question is None else join(question, own)
            feed = {
                "ids": np.array([tokens.ids], np.int64),
                "types": np.array([tokens.type_ids if self._config["typed"] else [0] * len(tokens)], np.int64),
                "question_length": np.array(len(tokens) - len(own) - 1, np.int64),
                "prompt_length": np.array(prompt_length, np.int64),
            }
            return self._session.run(None, {name: feed[name] for name in self._inputs})[0]

        outputs = np.empty((len(texts), self._config["dimensions"]), np.float32)
        longest_first = sorted(range(len(texts)), key=lambda at: -len(texts[at]))
        spread = thread_pool(os.getpid()).map if len(texts) > 1 else map
        for at, output in zip(longest_first, spread(one, [texts[at] for at in longest_first]), strict=True):
            outputs[at] = output
        return outputs


class OnnxEncoder(OnnxModel):
    """An `Encoder` that runs in this process."""

    error: Message | None = None

    @property
    def dimensions(self) -> int:
        return int(self._config["dimensions"])

    @property
    def room(self) -> int:
        marks: int = self._tokenizer.num_special_tokens_to_add(False)
        return self.window - marks - self.count([self._config["passage_prompt"]])[0]

    def queries(self, texts: Sequence[str]) -> Floats:
        return self._encode(self._config["query_prompt"], texts)

    def passages(self, texts: Sequence[str]) -> Floats:
        return self._encode(self._config["passage_prompt"], texts)

    def _encode(self, prompt: str, texts: Sequence[str]) -> Floats:
        unpooled = self._config.get("prompt_lengths", {}).get(prompt, 0)
        return self._run([prompt + text for text in texts], prompt_length=unpooled)


class Inference(NamedTuple):
    """Log-probabilities, of a premise and a hypothesis."""

    entailment: float
    neutral: float
    contradiction: float


class EntailmentModel(OnnxModel):
    """A cross-encoder for natural language inference."""

    def __init__(self, folder: Path) -> None:
        """An English model can have Chinese characters in its vocabulary, so it must also know translations."""
        super().__init__(folder)
        translations = ((anchors.CHINESE[at].answer, anchors.ENGLISH[at].answer) for at in anchors.TRANSLATED)
        self.multilingual &= all(self.infer(*pair).entailment > math.log(0.5) for pair in translations)

    def infer(self, premise: str, hypothesis: str) -> Inference:
        (logits,) = self._run([hypothesis], self._tokens(premise, 3 * self.window // 4))
        by_label = dict(zip(self._config["labels"], log_softmax(logits).tolist(), strict=True))
        return Inference(**by_label)

    def infer_all(self, pairs: Sequence[tuple[str, str]]) -> list[Inference]:
        """Of premises and hypotheses, side by side."""
        return list(thread_pool(os.getpid()).map(lambda pair: self.infer(*pair), pairs))


class Reranker(OnnxModel):
    def logits(self, question: str, texts: Sequence[str]) -> Floats:
        """On the model's own scale."""
        return self._run(texts, self._tokens(question, min(QUESTION_TOKENS, self.window // 2)))[:, 0]

    def scores(self, question: str, texts: Sequence[str]) -> Floats:
        """How well each text answers the question, as a logit on one scale for all models."""
        slope, intercept = self._scale
        return slope * self.logits(question, texts) + intercept

    @cached_property
    def _scale(self) -> tuple[float, float]:
        """A model that cannot tell the anchors' answers from other texts is not stretched."""
        pairs = anchors.ENGLISH[::2] + (anchors.CHINESE if self.multilingual else anchors.ENGLISH)[1::2]
        logits = [self.logits(pair.question, [pair.answer, pairs[at - 1].answer]) for at, pair in enumerate(pairs)]
        answering, unrelated = np.transpose(logits)
        gap = float(answering.mean() - unrelated.mean())
        slope = (ANSWERING_SCORE - UNRELATED_SCORE) / gap if gap > 2 * unrelated.std() else 1.0
        return slope, UNRELATED_SCORE - slope * float(unrelated.mean())
