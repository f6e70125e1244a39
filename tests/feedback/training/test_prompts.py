import numpy as np
import pytest

from feedback.finetune import query_encoder
from feedback.finetune.objectives import Retriever
from feedback.training import tuning
from search.inference import store
from search.inference.runtime import OnnxEncoder
from tests.search.inference import tiny


def test_an_encoder_is_tuned_and_then_served_with_its_prompts(tmp_path, monkeypatch):
    name, example = tiny.encoder(tmp_path / "e5-small", include_prompt=False), {"question": "When is lunch?"}
    vectors = np.eye(2, tiny.WIDTH, dtype=np.float32)
    job = {"part": "query_encoder", "model": name + store.REVISED, "name": tuning.new_name(), "seconds": 600}
    job["examples"] = [example | {"row": 0, "weight": 0, "held_out_by": -1}]  # which leaves the weights as they are
    job |= {"models": 1, "unlabelled": [], "rehearsed": [], "to_embed": []}
    with tuning.run_child(job, lambda share: None, dict(enumerate(vectors))) as folder:
        served = OnnxEncoder(folder / "exported").queries([example["question"]])[0]

    np.save(tmp_path / "vectors.npy", vectors)
    objective = Retriever(name, tmp_path)
    objective.model.eval()
    wanted = objective.model.encode(example["question"], prompt="query: ", normalize_embeddings=True)
    for has_bfloat16, tolerance in ((False, 1e-5), (True, 2e-2)):
        monkeypatch.setattr("feedback.finetune.objectives._HAS_BFLOAT16", has_bfloat16)
        assert objective.questions([example])[0].detach().numpy() == pytest.approx(wanted, abs=tolerance)
    assert served @ wanted > 0.999


def test_each_model_of_a_cross_fit_starts_afresh_and_never_meets_its_own_questions(tmp_path, monkeypatch):
    met, starts = [], []

    def train(objective, learners, examples, *_):
        weights = [parameter for parameter in objective.model.parameters() if parameter.requires_grad][-1]
        met.append({example["question"] for example in examples})
        starts.append(float(weights.detach().sum()))
        weights.data += 1

    monkeypatch.setattr(query_encoder, "train", train)
    monkeypatch.setattr(query_encoder, "export_tuned", lambda *_: None)
    np.save(tmp_path / "vectors.npy", np.eye(2, tiny.WIDTH, dtype=np.float32))
    examples = [{"question": text, "row": 0, "weight": 1, "held_out_by": at} for at, text in enumerate("abc")]
    job = {"model": tiny.encoder(tmp_path / "tiny"), "name": "tuned", "seconds": 600, "examples": examples, "models": 3}
    query_encoder.tune(job | {"unlabelled": [], "rehearsed": ["kept"], "to_embed": ["a"]}, tmp_path)
    assert met == [{"b", "c", "kept"}, {"a", "c", "kept"}, {"a", "b", "kept"}] and len(set(starts)) == 1
