"""What each model is trained to do. An example has a question, and texts of which the first is the liked one."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sentence_transformers import CrossEncoder, SentenceTransformer
from torch import Tensor
from torch.nn.functional import cross_entropy, gelu, normalize

from feedback.finetune.loop import Example
from search.inference.export import export
from search.inference.generation import SCALE
from search.inference.original import prompts_of

_LOADING: dict[str, Any] = {"device": "cpu", "model_kwargs": {"dtype": torch.float32}}
_EXTRACTABILITY, _BALANCE = 0.1, 1.0
# It more than halves the time where the processor has it, and is far slower elsewhere.
_HAS_BFLOAT16 = any(map(torch.cpu.get_capabilities().get, ("avx512_bf16", "amx_bf16")))


def make_trainable(model: Any) -> Any:
    model.transformers_model.get_input_embeddings().requires_grad_(False)  # most of a multilingual model
    return model.train()


def export_tuned(kind: str, folder: Path, name: str) -> None:
    (folder / "exported").mkdir()
    export(kind, str(folder / "tuned"), folder / "exported", known_as=name)


class Encoder:
    kind = "encoder"

    def __init__(self, name: str, folder: Path) -> None:
        self.model: Any = SentenceTransformer(name, **_LOADING)
        self.asking, self.telling = prompts_of(self.model, name)
        self.model.prompts |= {"query": self.asking, "document": self.telling}  # saved with it, for its export

    def read(self, prompt: str, texts: Sequence[str]) -> dict[str, Tensor]:
        with torch.autocast("cpu", torch.bfloat16, enabled=_HAS_BFLOAT16):
            output = self.model(self.model.preprocess(list(texts), prompt=prompt))
        return {name: output[name].float() for name in ("sentence_embedding", "token_embeddings")}

    def questions(self, batch: Sequence[Example]) -> Tensor:
        return normalize(self.read(self.asking, [example["question"] for example in batch])["sentence_embedding"])


class Retriever(Encoder):
    """A query encoder with the index's own vectors, which stay as they are (as in RAG, Lewis et al., 2020)."""

    epochs, batch, rate = 3, 16, 2e-5

    def __init__(self, name: str, folder: Path) -> None:
        super().__init__(name, folder)
        self.vectors = torch.from_numpy(np.load(folder / "vectors.npy"))


class WholeEncoder(Encoder):
    """Against the batch's other passages and one hard negative each."""

    epochs, batch, rate = 2, 6, 2e-5

    def losses(self, batch: Sequence[Example]) -> Tensor:
        texts = [example["texts"][at] for at in (0, 1) for example in batch]
        questions, read = self.questions(batch), self.read(self.telling, texts)
        passages = normalize(read["sentence_embedding"])
        twins = torch.tensor(
            [[at != row and text == texts[row] for at, text in enumerate(texts)] for row in range(len(batch))]
        )
        logits = (SCALE * questions @ passages.T).masked_fill(twins, -torch.inf)
        losses = cross_entropy(logits, torch.arange(len(batch)), reduction="none")
        if "sentences" not in batch[0]:
            return losses
        more = (
            self._berm(example, questions[at], passages[at], read["token_embeddings"][at])
            for at, example in enumerate(batch)
        )
        return losses + torch.stack(list(more))

    def _berm(self, example: Example, question: Tensor, passage: Tensor, tokens: Tensor) -> Tensor:
        spans = self.model.tokenizer(self.telling + example["texts"][0], return_offsets_mapping=True)["offset_mapping"]
        ends = torch.tensor([end for _, end in spans[: len(tokens)]]) - len(self.telling)
        inside = [(start < ends) & (ends <= end) for start, end in example["sentences"]]
        if not all(mask.any() for mask in inside):  # cut off by the window
            return torch.zeros(())
        sentences = normalize(torch.stack([tokens[: len(ends)][mask].mean(0) for mask in inside]))
        return berm(question, passage, sentences, example["essential"])


def berm(question: Tensor, passage: Tensor, sentences: Tensor, essential: int) -> Tensor:
    """BERM (Xu et al., 2023): a passage's vector stands for its sentences evenly, yet with a question it finds one."""
    balance = -(SCALE * sentences @ passage).log_softmax(0).mean() - np.log(len(sentences))  # KL from the uniform
    matching = normalize(gelu(question * passage), dim=0)
    return _BALANCE * balance - _EXTRACTABILITY * (SCALE * sentences @ matching).log_softmax(0)[essential]


class Reranker:
    """A softmax over each example's texts."""

    kind = "reranker"
    epochs, batch, rate = 1, 1, 1e-5  # four examples at a time took 2.6 GB

    def __init__(self, name: str, folder: Path) -> None:
        self.model: Any = CrossEncoder(name, **_LOADING)

    def losses(self, batch: Sequence[Example]) -> Tensor:
        return torch.stack([self._loss(example) for example in batch])

    def _loss(self, example: Example) -> Tensor:
        questions = [example["question"]] * len(example["texts"])
        pairs = self.model.tokenizer(
            questions, example["texts"], padding=True, truncation=True, max_length=320, return_tensors="pt"
        )
        logits = self.model.transformers_model(**pairs).logits[:, 0]
        return -logits.log_softmax(0)[0]


OBJECTIVES: dict[str, Any] = {"cross_encoder": Reranker, "encoder": WholeEncoder}
