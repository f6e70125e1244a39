"""Two collections whose feedback is enough for a release to pass the gate.

In both, a tool's index entry repeats the words of a question, and its page, which has the answer, hardly does.
"""

import re

import torch
from transformers import BertConfig, BertModel, BertTokenizer

TOOLS = (
    "adze awl axe bevel brace broom chisel clamp crowbar drill file gimlet gouge hammer hatchet hoe ladder lathe "
    "mallet plane pliers rake rasp saw scythe shovel sickle spanner trowel vice"
).split()
WORDINGS = ("What is the price of the {}?", "Which price has the {} got today?", "Tell me the {} price, please")
# By collection and for each training: the wordings that are graded before it, and its parts.
PLANS = {
    "prices": [(WORDINGS[:1], ["ranker"])],
    "shop": [(WORDINGS, ["cut_off"]), ((), ["query_encoder"])],
}
CHINESE = {"source": "营业时间", "text": "商店每天九点开门，周日休息。"}


def catalogue():
    documents = [CHINESE]
    for price, tool in enumerate(TOOLS, 7):
        documents.append({"source": f"index/{tool}", "text": f"Index: {tool}, price, price of the {tool}."})
        documents.append({"source": f"pages/{tool}", "text": f"We sell one {tool} for {price} euros."})
    return documents


def build_encoder(folder):
    """Random weights. Those of the last layer are so small that the product's few gentle steps change it."""
    texts = [*WORDINGS, *(document["text"] for document in catalogue())]
    words = sorted(set(re.findall(r"[a-z0-9]+|\S", " ".join(texts).lower())))
    vocabulary = {word: at for at, word in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words])}
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    torch.manual_seed(0)
    model = BertModel(BertConfig(vocab_size=len(vocabulary), max_position_embeddings=128, **sizes))
    with torch.no_grad():
        model.embeddings.word_embeddings.weight *= 10
        model.encoder.layer[0].output.LayerNorm.weight *= 0.001
    model.save_pretrained(folder)
    BertTokenizer(vocab=vocabulary, model_max_length=128).save_pretrained(folder)


def grade_catalogue(client, collection, wordings):
    for wording in wordings:
        for tool in TOOLS:
            run = client.ask(collection, wording.format(tool), style={})
            grades = {f"pages/{tool}": 2, f"index/{tool}": 0}
            edits = [
                {"op": "label", "passage": item["passage"], "grade": grades[item["source"]]}
                for item in run["evidence"]
                if item["source"] in grades
            ]
            client.edit(run, *edits, {"op": "cut", "position": 2})
    client.wait_until_idle(collection)
