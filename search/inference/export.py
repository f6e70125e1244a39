"""Export a sentence-transformers model as int8 ONNX. Runs as a process of its own, so that torch leaves with it.

python -m search.inference.export {encoder,reranker} NAME FOLDER
"""

import gc
import json
import logging
import sys
import tempfile
import warnings
from pathlib import Path
from typing import Any

import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from sentence_transformers import CrossEncoder, SentenceTransformer
from torch import Tensor, nn

from search.inference.condense import FAMILIES, CondensingReranker

_LOADING = {"device": "cpu", "model_kwargs": {"attn_implementation": "eager", "dtype": torch.float32}}
_SAMPLE = "A whetstone sharpens the edges of steel tools. " * 8


class _Int8Embedding(nn.Module):
    """Token vectors as bytes with one scale a row. They are most of a multilingual model."""

    def __init__(self, embedding: nn.Embedding) -> None:
        super().__init__()
        weight = embedding.weight.detach()
        self.scale = nn.Buffer(torch.linalg.vector_norm(weight, torch.inf, 1, keepdim=True).clamp(min=1e-9) / 127)
        blocks = zip(weight.split(4096), self.scale.split(4096), strict=True)  # no second copy of the whole in fp32
        self.table = nn.Buffer(torch.cat([(rows / scale).round().to(torch.int8) for rows, scale in blocks]))

    def forward(self, ids: Tensor) -> Tensor:
        return self.table[ids].float() * self.scale[ids]


class _Encoder(nn.Module):
    def __init__(self, model: Any, typed: bool) -> None:
        super().__init__()
        self.model, self.typed = model, typed

    def forward(self, ids: Tensor, types: Tensor, question_length: Tensor) -> Tensor:
        vectors = self.model(_features(ids, types, self.typed))["sentence_embedding"]
        return nn.functional.normalize(vectors)[0]


class _Reranker(_Encoder):
    def forward(self, ids: Tensor, types: Tensor, question_length: Tensor) -> Tensor:
        return self.model(**_features(ids, types, self.typed)).logits[0]


def _features(ids: Tensor, types: Tensor, typed: bool) -> dict[str, Tensor]:
    return {"input_ids": ids, "attention_mask": torch.ones_like(ids)} | ({"token_type_ids": types} if typed else {})


def export(kind: str, name: str, folder: Path, known_as: str = "") -> None:
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        full = Path(scratch, "full.onnx")
        _trace(kind, name, full, folder, known_as or name)
        gc.collect()  # torch's copy of the model goes before the quantiser makes its own
        quantize_dynamic(
            full,
            folder / "model.onnx",
            op_types_to_quantize=["MatMul"],
            weight_type=QuantType.QInt8,
            per_channel=True,
            reduce_range=True,  # eight-bit weights overflow on x86 processors without VNNI
            use_external_data_format=True,  # mapped, not read: unused token vectors cost no memory
        )


def _trace(kind: str, name: str, full: Path, folder: Path, known_as: str) -> None:
    """Write the fp32 graph to `full`, and the tokenizer and the model's facts into the folder."""
    model: Any = (SentenceTransformer if kind == "encoder" else CrossEncoder)(name, **_LOADING)
    transformer, tokenizer = model.transformers_model, model.tokenizer
    transformer.set_input_embeddings(_Int8Embedding(transformer.get_input_embeddings()))
    typed = getattr(transformer.config, "type_vocab_size", 0) > 1
    module: nn.Module
    if kind == "encoder":
        module = _Encoder(model, typed)
    elif transformer.config.num_labels != 1:
        raise ValueError("a reranker must give one score for a pair")
    elif transformer.config.model_type in FAMILIES:
        module = CondensingReranker(transformer)
    else:
        module = _Reranker(transformer, typed)

    ids = torch.tensor([tokenizer(_SAMPLE)["input_ids"]])
    sample = (ids, torch.zeros_like(ids), torch.tensor(4))
    lengths = {"ids": {1: "length"}, "types": {1: "length"}}
    names = ["ids", "types", "question_length"]
    with torch.no_grad():
        outputs = module.eval()(*sample).numel()
        torch.onnx.export(module, sample, full, input_names=names, dynamic_axes=lengths, opset_version=17, dynamo=False)
    tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    prompts = model.prompts if kind == "encoder" else {}
    facts = {
        "name": known_as,
        "window": min(model.max_seq_length, 512),
        "dimensions": outputs,
        "typed": typed,
        "query_prompt": prompts.get("query") or "",
        "passage_prompt": prompts.get("document") or prompts.get("passage") or "",
    }
    (folder / "model.json").write_text(json.dumps(facts), encoding="utf-8")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    try:
        export(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
    except Exception as error:
        print(" ".join(str(error).split())[:300] or type(error).__name__)
        sys.exit(1)
