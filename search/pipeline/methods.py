"""Each stage's methods by name. A collection's settings choose among them, and `whetstone eval` compares them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from search.llm.answerer import ModelAnswerer
from search.llm.planner import ModelPlanner
from search.pipeline import retrievers
from search.pipeline.evidence import Finder
from search.pipeline.extractive import ExtractiveAnswerer
from search.pipeline.follow_ups import RulePlanner
from search.pipeline.resources import Resources
from search.pipeline.runner import Pipeline

RETRIEVERS: dict[str, Callable[[Resources], retrievers.Retriever]] = {
    "hybrid": retrievers.Hybrid,
    "keyword": retrievers.Keyword,
    "dense": retrievers.Dense,
}
# "auto" is the language model where one is connected, and the other method where none is.
CHOICES = {"planner": ("auto", "rules"), "retriever": tuple(RETRIEVERS), "answerer": ("auto", "extractive")}


@dataclass(frozen=True)
class Methods:
    planner: str = "auto"
    retriever: str = "hybrid"
    answerer: str = "auto"

    @classmethod
    def named(cls, names: dict[str, str]) -> "Methods":
        """Raises ValueError."""
        for stage, name in names.items():
            if stage not in CHOICES:
                raise ValueError(f"There is no stage “{stage}”. Choose from: {', '.join(CHOICES)}.")
            if name not in CHOICES[stage]:
                raise ValueError(f"There is no {stage} “{name}”. Choose from: {', '.join(CHOICES[stage])}.")
        return cls(**names)

    def finder(self, resources: Resources) -> Finder:
        return Finder(resources, RETRIEVERS[self.retriever](resources))

    def pipeline(self, resources: Resources) -> Pipeline:
        def similarity(sentence: str, quotes: Sequence[str]) -> list[float]:
            vectors = resources.encoder().passages([sentence, *quotes])
            return (vectors[1:] @ vectors[0]).tolist()

        rules, extractive, server = RulePlanner(resources), ExtractiveAnswerer(resources), resources.server
        plans, writes = self.planner == "auto", self.answerer == "auto"
        across = similarity if server and resources.encoder().multilingual else None
        return Pipeline(
            planner=ModelPlanner(server) if server and plans else rules,
            finder=self.finder(resources),
            answerer=ModelAnswerer(server, across) if server and writes else extractive,
            plain_planner=rules,
            plain_answerer=extractive,
            reads=lambda question: resources.encoder().reads(question),
            model=server.model if server and (plans or writes) else "",
        )
