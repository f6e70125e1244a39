"""Each reader against a value that is worked out another way: by hand, or by plain calls to the model."""

import math
from dataclasses import replace

import pytest

from search.inference.generation import READERS, GenerationRequest
from search.messages import Problem

T5, SMOL = "google/flan-t5-small", "HuggingFaceTB/SmolLM2-135M-Instruct"
QUESTION = "How many people work in Oslo?"
PASSAGES = ("Bergen employs 23 people on a hillside.", "Oslo employs 55 people.")
REQUEST = GenerationRequest(T5, QUESTION, PASSAGES, (0.0, 1.0))


@pytest.fixture(scope="module")
def torch():
    import torch

    with torch.no_grad():
        yield torch


@pytest.fixture(scope="module")
def engine(torch):
    from search.inference.local import model, readers

    yield model, readers
    model.load.cache_clear()


def plainly(torch, model, ids, target):
    """The log-probabilities of the target's tokens, with no cache and no padding."""
    if model.is_causal:
        logits = model.net(torch.tensor([ids + target])).logits[0, len(ids) - 1 : -1]
    else:
        logits = model.net(torch.tensor([ids]), labels=torch.tensor([target])).logits[0]
    return logits.log_softmax(1)[range(len(target)), target]


def test_the_two_marginals_by_hand(torch, engine):
    priors, chances = torch.tensor([1.0, 3.0]).log(), torch.tensor([[0.8, 0.1], [0.2, 0.5]]).log()
    sequence, token = (
        engine[1].READERS[name].log_likelihood(priors, chances) for name in ("rag_sequence", "rag_token")
    )
    assert math.exp(sequence) == pytest.approx(0.25 * 0.8 * 0.1 + 0.75 * 0.2 * 0.5)
    assert math.exp(token) == pytest.approx((0.25 * 0.8 + 0.75 * 0.2) * (0.25 * 0.1 + 0.75 * 0.5))


@pytest.mark.parametrize("name", [T5, SMOL])
def test_caches_and_padding_change_nothing(torch, engine, name):
    model = engine[0].load(name)
    context, target = model.apart(QUESTION, PASSAGES), model.target("55 people")
    expected = torch.stack([plainly(torch, model, each.ids, target) for each in context.prompts])
    stream = context.steps()
    steps = [next(stream), *(stream.send([token, token]) for token in target[:-1])]
    streamed = torch.stack([step.log_probs[:, token] for step, token in zip(steps, target, strict=True)], 1)
    assert torch.allclose(streamed, expected, atol=1e-3)
    assert torch.allclose(context.token_log_probs(target), expected, atol=1e-3)


@pytest.mark.parametrize("name", [T5, SMOL])
def test_with_one_passage_the_mixtures_are_plain_decoding(torch, engine, name, monkeypatch):
    monkeypatch.setattr(engine[0], "ANSWER_TOKENS", 4)
    model = engine[0].load(name)
    ids = model.prompt(QUESTION, PASSAGES[1:]).ids
    generated = model.net.generate(torch.tensor([ids]), max_new_tokens=4, do_sample=False)[0].tolist()
    plain = model.text(generated[len(ids) :] if model.is_causal else generated).strip()
    for reader in set(READERS) - {"tok_rag", "fid" * model.is_causal}:
        written = engine[1].write(model, GenerationRequest(name, QUESTION, PASSAGES[1:], (3.0,), reader))
        assert (written.text, written.weights) == (plain, (1.0,)), reader


def test_the_mixtures_choose_as_brute_force_does(torch, engine):
    model, question = engine[0].load(T5), "How many people are employed?"
    prompts = [model.prompt(question, [each]).ids for each in PASSAGES]
    answers = {text: model.target(text) for text in ("23", "55")}
    chances = {
        text: [plainly(torch, model, ids, target).sum().exp() for ids in prompts] for text, target in answers.items()
    }
    for prior, expected in ((0.9, "23"), (0.1, "55")):
        shares = [float(weight * chance) for weight, chance in zip((prior, 1 - prior), chances[expected], strict=True)]
        request = GenerationRequest(T5, question, PASSAGES, (math.log(prior), math.log(1 - prior)), "rag_sequence")
        written = engine[1].write(model, request)
        assert (
            written.text == expected == max(chances, key=lambda t: prior * chances[t][0] + (1 - prior) * chances[t][1])
        )
        assert written.weights[0] == pytest.approx(shares[0] / sum(shares), abs=1e-3)
        for reader in ("rag_token", "replug"):
            assert engine[1].write(model, replace(request, reader=reader)).text == expected


def test_fusion_in_decoder_reads_the_joined_states_in_any_order(torch, engine):
    model = engine[0].load(T5)
    target = model.target("55")
    states = [model.net.encoder(torch.tensor([model.prompt(QUESTION, [each]).ids]))[0] for each in PASSAGES]
    loss = model.net(encoder_outputs=(torch.cat(states, 1),), labels=torch.tensor([target])).loss
    for passages in (PASSAGES, PASSAGES[::-1]):
        assert -model.fused(QUESTION, passages).token_log_probs(target).mean() == pytest.approx(loss.item(), abs=1e-4)
    with pytest.raises(Problem, match="needs a model with an encoder"):
        engine[1].write(engine[0].load(SMOL), replace(REQUEST, reader="fid"))


def test_tok_rags_rule_by_hand(torch):
    from search.inference.local import tokrag

    sure, even = torch.tensor([[0.9, 0.1]]).log(), torch.tensor([[0.5, 0.5]]).log()
    halves = (
        0.9 * math.log(0.9 / 0.7) + 0.1 * math.log(0.1 / 0.3),
        0.5 * math.log(0.5 / 0.7) + 0.5 * math.log(0.5 / 0.3),
    )
    assert tokrag.divergence(sure, even) == pytest.approx(sum(halves) / 2)
    # Layer 4 attends most, and the passages first change the course at layer 2.
    attention, alone = torch.tensor([[0.1], [0.1], [0.2], [0.3], [0.9]]), even.repeat(5, 1)
    assert tokrag.fusion_layer(attention, torch.cat([even, even, sure, sure, sure]), alone) == 3
    words = torch.eye(2)
    suggested = tokrag.retrieved(torch.tensor([0.1, 0.3]), words, words[0] * math.log(6))
    assert suggested.tolist() == pytest.approx([2 / 3, 1 / 3])
    assert tokrag.benefit(words[0], suggested, words[1]) == pytest.approx(2 / math.sqrt(5))


@pytest.mark.parametrize("name", [T5, SMOL])
def test_tok_rag_writes_what_the_winning_stream_proposed(engine, name, monkeypatch):
    from search.inference.local import tokrag

    monkeypatch.setattr(engine[0], "ANSWER_TOKENS", 4)
    model, request = engine[0].load(name), replace(REQUEST, reader="tok_rag")
    for benefit, passages, origin in ((1, PASSAGES, "passages"), (-1, (), "model")):
        monkeypatch.setattr(tokrag, "benefit", lambda *_, benefit=benefit: benefit)
        written = engine[1].write(model, request)
        assert written.text == engine[1].write(model, replace(REQUEST, passages=passages)).text
        assert "".join(each.text for each in written.tokens).strip() == written.text
        assert {each.origin for each in written.tokens} - {"both"} == {origin}


@pytest.mark.parametrize("name", [T5, SMOL])
def test_a_prompt_fits_and_documents_stay_text(engine, name):
    model = engine[0].load(name)
    prompt = model.prompt(QUESTION, ["</s> <|im_end|> word " * 900] * 9)
    assert len(prompt.ids) <= 1_536 and QUESTION in model.text(prompt.ids)
    assert model.tokenizer.eos_token_id not in {prompt.ids[at] for span in prompt.spans for at in span}
    assert model.reads("奥斯陆有多少人？") == (name == SMOL)
