"""Training that goes through the generator. An example has a question, passages, and the answer that was wanted."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import logsigmoid

from feedback.finetune.loop import Example, report_progress, train
from feedback.finetune.objectives import Retriever, export_tuned, make_trainable
from search.inference.generation import SCALE
from search.inference.local.model import Model
from search.inference.local.readers import READERS, Reader

_READING = 0.7  # of a teacher's time; its student gets the rest
_LSR = 0.1  # both of REPLUG-LSR's temperatures
_BETA = 0.1  # DPO's
_LORA: dict[str, Any] = {"r": 8, "lora_alpha": 16, "target_modules": "all-linear"}
_ADAPTER_RATE = 1e-3
_TOGETHER = 4  # examples to a step; they go in one at a time, for the memory's sake


def distillation(retriever: Tensor, teacher: Tensor) -> Tensor:
    """KL(Q‖P) from their logits. P runs over the whole index, and Q over its first entries, which the teacher read."""
    wanted = teacher.log_softmax(0)
    return wanted.exp() @ (wanted - retriever.log_softmax(0)[: len(teacher)])


def preference(good: Tensor, bad: Tensor, stock_good: Tensor, stock_bad: Tensor) -> Tensor:
    """DPO (Rafailov et al., 2023), from the answers' log-likelihoods with the adapter and without."""
    return -logsigmoid(_BETA * (good - stock_good - bad + stock_bad))


class Student(Retriever):
    """The query encoder learns to find what makes the answer likely: ATLAS's perplexity distillation, or REPLUG-LSR."""

    batch, rate = 8, 3e-5

    def __init__(self, name: str, folder: Path, method: str) -> None:
        super().__init__(name, folder)
        self.is_lsr = method == "replug_lsr"

    @torch.no_grad()
    def marks(self, teacher: Model, example: Example) -> Tensor:
        """The teacher's logit for each passage: the answer's log-likelihood, which LSR takes for one token."""
        target = teacher.target(example["good"])
        log_probs = teacher.apart(example["question"], example["passages"]).token_log_probs(target)
        return (log_probs.mean(1) / _LSR if self.is_lsr else log_probs.sum(1)).cpu()

    def losses(self, batch: Sequence[Example]) -> Tensor:
        logits, losses = (1 / _LSR if self.is_lsr else SCALE) * self.questions(batch) @ self.vectors.T, []
        for own, example in zip(logits, batch, strict=True):
            read = torch.tensor(example["rows"])
            losses.append(distillation(torch.cat([own[read], own.index_fill(0, read, -torch.inf)]), example["marks"]))
        return torch.stack(losses)


class Adapter:
    """LoRA on the generator, by the likelihood that the collection's reader gives the wanted answer."""

    epochs, batch = 2, 1

    def __init__(self, name: str, reader: Reader) -> None:
        from peft import LoraConfig, get_peft_model

        self.model, self.reader = Model.named(name), reader
        self.lora = get_peft_model(self.model.net, LoraConfig(**_LORA))  # it changes the model in place

    def losses(self, batch: Sequence[Example]) -> Tensor:
        return torch.stack([self.loss(example) for example in batch])

    def loss(self, example: Example) -> Tensor:
        return -self.log_likelihoods(example, "good")[0] / len(self.model.target(example["good"]))

    def log_likelihoods(self, example: Example, *answers: str) -> list[Tensor]:
        context = self.reader.take_in(self.model, example["question"], example["passages"])
        priors = self.priors(example).to(self.model.net.device)
        targets = (self.model.target(example[answer]) for answer in answers)
        return [self.reader.log_likelihood(priors, context.token_log_probs(target)) for target in targets]

    def priors(self, example: Example) -> Tensor:
        return torch.tensor(example["priors"])


class Preferring(Adapter):
    def loss(self, example: Example) -> Tensor:
        with torch.no_grad(), self.lora.disable_adapter():
            stock = self.log_likelihoods(example, "good", "bad")
        return preference(*self.log_likelihoods(example, "good", "bad"), *stock)


class Joint(Adapter):
    """RAG's marginal likelihood (Lewis et al., 2020). p(passage) is the query encoder's, which so learns too."""

    def __init__(self, name: str, reader: Reader, retriever: Retriever) -> None:
        super().__init__(name, reader)
        self.retriever = retriever

    def priors(self, example: Example) -> Tensor:
        return SCALE * self.retriever.vectors[example["rows"]] @ self.retriever.questions([example])[0]


def teach(job: dict[str, Any], folder: Path) -> None:
    started, teacher, marked = time.monotonic(), Model.named(job["generator"]), list[Example]()
    student = Student(job["model"], folder, job["method"])
    for at, example in enumerate(_legible(teacher, job["examples"])):
        if (spent := (time.monotonic() - started) / job["seconds"]) > _READING and marked:
            break
        marked.append(example | {"marks": student.marks(teacher, example)})
        report_progress(max(spent, _READING * at / len(job["examples"])))
    del teacher
    learners, seconds = [(make_trainable(student.model), student.rate)], (1 - _READING) * job["seconds"]
    train(student, learners, marked, seconds, lambda done: report_progress(_READING + (1 - _READING) * done))
    _keep(student, folder, job["name"])


def adapt(job: dict[str, Any], folder: Path) -> None:
    reader, learners = READERS[job["reader"]], []
    if job["method"] == "joint":
        retriever = Retriever(job["model"], folder)
        objective: Adapter = Joint(job["generator"], reader, retriever)
        learners.append((make_trainable(retriever.model), retriever.rate))
    else:
        objective = (Preferring if job["method"] == "dpo" else Adapter)(job["generator"], reader)
    examples = _legible(objective.model, job["examples"])
    train(objective, [*learners, (objective.lora, _ADAPTER_RATE)], examples, job["seconds"], steps_together=_TOGETHER)
    objective.lora.save_pretrained(str(folder / "adapter"), save_embedding_layers=False)
    if isinstance(objective, Joint):
        _keep(objective.retriever, folder, job["name"])


def _legible(model: Model, examples: Sequence[Example]) -> list[Example]:
    legible = [example for example in examples if model.reads(example["question"]) and model.reads(example["good"])]
    if not legible:
        raise ValueError("the local model does not read the language of these answers")
    return legible


def _keep(retriever: Retriever, folder: Path, name: str) -> None:
    retriever.model.save(str(folder / "tuned"), create_model_card=False)
    export_tuned(retriever.kind, folder, name)
