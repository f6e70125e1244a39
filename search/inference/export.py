"""Export a sentence-transformers model as int8 ONNX. Runs as a process of its own, so that torch leaves with it.

python -m search.inference.export {encoder,reranker,nli,colbert} NAME FOLDER
"""

import gc
import json
import logging
import re
import shutil
import sys
import tempfile
import warnings
from pathlib import Path
from typing import Any

import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from sentence_transformers.multi_vector_encoder.modules import MultiVectorMask
from sentence_transformers.sentence_transformer.modules import Pooling
from torch import Tensor, nn

from search.inference import original, parity
from search.inference.prompts import Prompts
from search.inference.runtime import MISMATCH_STATUS, Inference
from search.inference.token_merging import FAMILIES, TokenMergingReranker

_SAMPLE = "A whetstone sharpens the edges of steel tools. " * 8
_FEED_FORWARD_OUTPUT = re.compile(r"layer\.\d+/output/dense/MatMul")


class _Int8Embedding(nn.Module):
    """Token vectors as bytes with one scale a row. They are most of a multilingual model."""

    @torch.no_grad()
    def __init__(self, embedding: nn.Embedding) -> None:
        super().__init__()
        tables, scales = [], []
        for ids in torch.arange(len(embedding.weight)).split(4096):  # no second copy of the whole in fp32
            rows = embedding(ids)  # not its weights, which Gemma's embedding multiplies by a constant
            scales.append(torch.linalg.vector_norm(rows, torch.inf, 1, keepdim=True).clamp(min=1e-9) / 127)
            tables.append((rows / scales[-1]).round().to(torch.int8))
        self.scale, self.table = nn.Buffer(torch.cat(scales)), nn.Buffer(torch.cat(tables))

    def forward(self, ids: Tensor) -> Tensor:
        return self.table[ids].float() * self.scale[ids]


class _Encoder(nn.Module):
    def __init__(self, model: Any, typed: bool) -> None:
        super().__init__()
        self.model, self.typed = model, typed

    def forward(self, ids: Tensor, types: Tensor, prompt_length: Tensor) -> Tensor:
        features = _features(ids, types, self.typed)
        for module in self.model:
            if _skips_prompt(module):  # its own way takes the length as an int, which a trace would freeze
                features["attention_mask"] = (torch.ones_like(ids).cumsum(1) > prompt_length).long()
            features = module(features)
        return nn.functional.normalize(features["sentence_embedding"])[0]


class _CrossEncoder(_Encoder):
    def forward(self, ids: Tensor, types: Tensor, question_length: Tensor) -> Tensor:
        return self.model(**_features(ids, types, self.typed)).logits[0]


class _Colbert(nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, ids: Tensor, attended: Tensor) -> Tensor:
        features = {"input_ids": ids, "attention_mask": attended}
        for module in self.model:
            if not isinstance(module, MultiVectorMask):  # `ColbertEncoder` chooses the tokens that count
                features = module(features)
        return nn.functional.normalize(features["token_embeddings"][0])


def _skips_prompt(module: nn.Module) -> bool:
    return isinstance(module, Pooling) and not module.include_prompt


def _features(ids: Tensor, types: Tensor, typed: bool) -> dict[str, Tensor]:
    return {"input_ids": ids, "attention_mask": torch.ones_like(ids)} | ({"token_type_ids": types} if typed else {})


def export(kind: str, name: str, folder: Path, known_as: str = "") -> None:
    """Raises parity.Mismatch."""
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        traced = Path(scratch)
        check = _trace(kind, name, traced, known_as or name)
        gc.collect()  # torch's copy of the model goes before the check and the quantiser make their own
        check(traced)
        for file in ("tokenizer.json", "model.json"):
            shutil.move(traced / file, folder)
        quantize_dynamic(
            traced / "model.onnx",
            folder / "model.onnx",
            op_types_to_quantize=["MatMul"],
            nodes_to_exclude=_outlier_nodes(traced / "model.onnx") if kind == "nli" else [],
            weight_type=QuantType.QInt8,
            per_channel=True,
            reduce_range=True,  # eight-bit weights overflow on x86 processors without VNNI
            use_external_data_format=True,  # mapped, not read: unused token vectors cost no memory
        )


def _outlier_nodes(graph: Path) -> list[str]:
    """DeBERTa's feed-forward activations have outliers, beside which eight bits lose all others, and the verdict."""
    nodes = onnx.load(graph, load_external_data=False).graph.node
    return [node.name for node in nodes if _FEED_FORWARD_OUTPUT.search(node.name)]


def _trace(kind: str, name: str, folder: Path, known_as: str) -> parity.Check:
    """Write the fp32 graph, the tokenizer and the model's facts into the folder."""
    model = original.load(kind, name)
    transformer, tokenizer = model.transformers_model, model.tokenizer
    typed = getattr(transformer.config, "type_vocab_size", 0) > 1
    facts = {"name": known_as, "window": model.max_seq_length, "typed": typed}
    module: nn.Module
    if kind == "encoder":
        prompts = original.prompts_of(model, name)
        facts |= _encoder_facts(model, prompts)
        module, check = _Encoder(model, typed), parity.encoder_check(model, prompts)
    elif kind == "colbert":
        facts |= _colbert_facts(model)
        module, check = _Colbert(model), parity.colbert_check(model)
    elif kind == "nli":
        facts["labels"] = labels = [label.lower() for _, label in sorted(transformer.config.id2label.items())]
        if sorted(labels) != sorted(Inference._fields):
            raise ValueError("an entailment model must give entailment, neutral and contradiction")
        module, check = _CrossEncoder(transformer, typed), parity.entailment_check(model, labels)
    elif transformer.config.num_labels != 1:
        raise ValueError("a reranker must give one score for a pair")
    else:
        merges_tokens = transformer.config.model_type in FAMILIES
        module = TokenMergingReranker(transformer) if merges_tokens else _CrossEncoder(transformer, typed)
        check = parity.reranker_check(model, merges_tokens)
    transformer.set_input_embeddings(_Int8Embedding(transformer.get_input_embeddings()))

    ids = torch.tensor([tokenizer(_SAMPLE)["input_ids"]])
    inputs = _sample_inputs(kind, ids)
    names, sample = list(inputs), tuple(inputs.values())
    lengths = {name: {1: "length"} for name, tensor in inputs.items() if tensor.ndim}
    with torch.no_grad():
        facts["dimensions"] = module.eval()(*sample).shape[-1]
        graph = folder / "model.onnx"
        torch.onnx.export(
            module, sample, graph, input_names=names, dynamic_axes=lengths, opset_version=17, dynamo=False
        )
    tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    (folder / "model.json").write_text(json.dumps(facts), encoding="utf-8")
    return check


def _sample_inputs(kind: str, ids: Tensor) -> dict[str, Tensor]:
    if kind == "colbert":
        attended = torch.ones_like(ids)
        attended[0, -1] = 0  # or the trace may leave the mask out
        return {"ids": ids, "attended": attended}
    length = "prompt_length" if kind == "encoder" else "question_length"
    return {"ids": ids, "types": torch.zeros_like(ids), length: torch.tensor(4)}


def _encoder_facts(model: Any, prompts: Prompts) -> dict[str, Any]:
    skips_prompt = any(map(_skips_prompt, model))
    lengths = {prompt: model.preprocess([""], prompt=prompt)["prompt_length"] for prompt in prompts if prompt}
    embedding, ids = model.transformers_model.get_input_embeddings(), torch.arange(64)
    scaled = not torch.equal(embedding(ids), embedding.weight[ids])
    return {
        "query_prompt": prompts.query,
        "passage_prompt": prompts.passage,
        "prompt_lengths": lengths if skips_prompt else {},
        # Whether its vectors differ from those of export format 1, which indexes may still hold.
        "revised": scaled or (skips_prompt and any(prompts)) or prompts != original.declared_prompts(model),
    }


def _colbert_facts(model: Any) -> dict[str, Any]:
    tokenizer, prompts, expansion = model.tokenizer, original.declared_prompts(model), model[0].query_expansion
    longest_query = model[0].query_length or model.max_seq_length
    if expansion:
        token = expansion["token"] or tokenizer.mask_token or tokenizer.eos_token
        longest_query = expansion["length"] if expansion["strategy"] == "fixed" else longest_query
        expansion = {
            "length": expansion["length"],
            "id": tokenizer.convert_tokens_to_ids(token),
            "attended": int(expansion["attend"]),
        }
    skipped = {word for module in model if isinstance(module, MultiVectorMask) for word in module.skiplist_words}
    return {
        "query": _frame(tokenizer, prompts.query, longest_query),
        "passage": _frame(tokenizer, prompts.passage, model.max_seq_length),
        "expansion": expansion,
        "skipped": sorted(set(tokenizer.convert_tokens_to_ids(list(skipped))) - {tokenizer.unk_token_id}),
    }


def _frame(tokenizer: Any, prompt: str, longest: int) -> dict[str, Any]:
    """The tokens around a text. A prompt may be a special token, which no text is read as when it is served."""
    empty, filled = (tokenizer(prompt + text)["input_ids"] for text in ("", _SAMPLE))
    start = next((at for at, token in enumerate(empty) if token != filled[at]), len(empty))
    return {"before": empty[:start], "after": empty[start:], "longest": longest}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    try:
        export(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
    except Exception as error:
        print(" ".join(str(error).split())[:300] or type(error).__name__)
        sys.exit(MISMATCH_STATUS if isinstance(error, parity.Mismatch) else 1)
