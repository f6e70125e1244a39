"""Each stage's methods by name. A collection's settings choose among them, and `whetstone eval` compares them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from search.core.protocols import Answerer
from search.core.query_terms import QueryTerms
from search.inference.chat.model import ChatModel
from search.inference.generation import READERS, Reader
from search.inference.remote_encoder import is_remote
from search.pipeline.answer.calculation.answerer import CalculatingAnswerer
from search.pipeline.answer.extractive import ExtractiveAnswerer
from search.pipeline.answer.lists.answerer import ListAnswerer
from search.pipeline.answer.llm.answerer import ModelAnswerer
from search.pipeline.answer.support.attribution import Judges
from search.pipeline.evidence import EvidenceStage
from search.pipeline.experimental.flare import Flare
from search.pipeline.experimental.local_answerer import Generator, LocalAnswerer
from search.pipeline.experimental.rowen import Rowen
from search.pipeline.multihop.bridging import RuleChain
from search.pipeline.multihop.corrective import Corrector
from search.pipeline.multihop.llm_chain import ModelChain
from search.pipeline.multihop.query_rewriting import rewrite_query
from search.pipeline.plan.conversation import ConversationPlanner
from search.pipeline.plan.llm import ModelPlanner
from search.pipeline.resources import Resources
from search.pipeline.retrieve import retrievers
from search.pipeline.retrieve.cache import cached
from search.pipeline.retrieve.colbert import ColbertRetriever
from search.pipeline.retrieve.glossary import GlossaryRetriever
from search.pipeline.runner import Pipeline

RETRIEVERS: dict[str, Callable[[Resources], retrievers.Retriever]] = {
    "hybrid": retrievers.HybridRetriever,
    "keyword": retrievers.KeywordRetriever,
    "dense": retrievers.DenseRetriever,
    "colbert": ColbertRetriever,
}
# "auto" is the language model where one is connected, and the other method where none is.
CHOICES = {
    "planner": ("auto", "rules"),
    "chain": ("auto", "rules", "off"),
    "retriever": tuple(RETRIEVERS),
    "answerer": ("auto", "extractive", "local"),
    "adaptive": ("off", "flare", "rowen"),
    "memory": ("off", "on"),
    "unsupported": ("mark", "drop"),
    "reader": READERS,
    # These say what the nightly job does with the local generator.
    "level": ("frozen", "retriever", "both"),
    "teacher": ("atlas", "replug_lsr"),
    "tuning": ("sft", "dpo", "retrobust", "info_rag", "joint"),
}


@dataclass(frozen=True)
class Methods:
    planner: str = "auto"
    retriever: str = "hybrid"
    answerer: str = "auto"
    chain: str = "auto"
    adaptive: str = "off"
    memory: str = "off"
    unsupported: str = "mark"
    reader: Reader = "concatenation"
    level: str = "frozen"
    teacher: str = "atlas"
    tuning: str = "sft"

    @classmethod
    def named(cls, names: dict[str, str]) -> "Methods":
        """Raises ValueError."""
        for stage, name in names.items():
            if stage not in CHOICES:
                raise ValueError(f"There is no stage “{stage}”. Choose from: {', '.join(CHOICES)}.")
            if name not in CHOICES[stage]:
                raise ValueError(f"There is no {stage} “{name}”. Choose from: {', '.join(CHOICES[stage])}.")
        if names.get("level") == "both" and names.get("answerer") != "local":
            raise ValueError("The level “both” trains the local model's answers, so it needs the answerer “local”.")
        return cls(**names)  # type: ignore[arg-type]

    def evidence_stage(self, resources: Resources) -> EvidenceStage:
        server = resources.server if self.planner == self.chain == "auto" else None
        # A chain sends passages, as only an answer may.
        chain = ModelChain(server, resources) if server and self.answerer == "auto" else RuleChain(resources)
        corrector = Corrector(resources, partial(rewrite_query, server) if server else None)
        plan_expanders = [] if self.chain == "off" else [corrector.expand, chain.expand]
        return EvidenceStage(resources, self.retriever_on(resources), chain, plan_expanders)

    def retriever_on(self, resources: Resources) -> retrievers.Retriever:
        return GlossaryRetriever(cached(RETRIEVERS[self.retriever](resources), resources), resources)

    def pipeline(self, resources: Resources, generator: Generator | None = None) -> Pipeline:
        """Without a server or a generator, the answerer that needs it gives way to the extractive one."""
        rules, server = ConversationPlanner(resources), resources.server
        extractive = ListAnswerer(ExtractiveAnswerer(resources), resources.corpus, resources.glossary)
        plans, writes = self.planner == "auto", self.answerer == "auto"
        answerer: Answerer = self._model_answerer(server, resources, extractive) if server and writes else extractive
        if self.answerer == "local" and generator:
            query_terms = partial(QueryTerms, resources.corpus)
            answerer = LocalAnswerer(
                generator, self.reader, extractive, query_terms, judges(resources), resources.glossary
            )
        return Pipeline(
            planner=ModelPlanner(server) if server and plans else rules,
            evidence_stage=self.evidence_stage(resources),
            answerer=answerer,
            plain_planner=rules,
            plain_answerer=extractive,
            reads=lambda question: resources.encoder().reads(question),
            encoder_error=lambda: resources.encoder().error,
            model=server.model if server and (plans or writes) else "",
            writer=server.model if server and writes else "",
            glossary=resources.glossary,
        )

    def _model_answerer(self, server: ChatModel, resources: Resources, lists: ListAnswerer) -> Answerer:
        drops = self.unsupported == "drop"
        model = ModelAnswerer(server, judges(resources), drops, resources.glossary, resources.corpus, lists.listing)
        look_up = self.evidence_stage(resources).look_up
        writer: Answerer = Flare(model, look_up) if self.adaptive == "flare" else model
        if self.adaptive == "rowen" or self.memory == "on":
            always, from_memory = self.adaptive == "rowen", self.memory == "on"
            writer = Rowen(writer, server, look_up, always, from_memory, resources.glossary)
        return CalculatingAnswerer(writer, server, resources.corpus, resources.glossary)


def judges(resources: Resources) -> Judges:
    """An embedding server is not asked, since it would hold up every sentence."""

    def similarity(text: str, others: Sequence[str]) -> Sequence[float]:
        encoder = resources.encoder()
        is_usable = not is_remote(encoder.name) and encoder.reads(text)
        return resources.similarities(text, others) if is_usable else []

    return Judges(similarity, resources.entailment)
