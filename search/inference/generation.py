"""What the generator is asked, and what it gives back. Both cross between processes as JSON."""

from dataclasses import dataclass
from typing import Literal, get_args

Reader = Literal["concatenation", "rag_sequence", "rag_token", "fid", "replug", "tok_rag"]
READERS: tuple[Reader, ...] = get_args(Reader)
TokenOrigin = Literal["both", "passages", "model"]

SCALE = 20.0  # logits of p(passage | question) for each unit of cosine


@dataclass(frozen=True)
class GenerationRequest:
    model: str
    question: str
    passages: tuple[str, ...] = ()
    priors: tuple[float, ...] = ()  # a logit for each passage
    reader: Reader = "concatenation"
    adapter: str = ""  # the name of a trained one


@dataclass(frozen=True)
class Token:
    text: str
    origin: TokenOrigin  # which of Tok-RAG's two readings proposed it


@dataclass(frozen=True)
class GenerationResult:
    text: str
    weights: tuple[float, ...] = ()  # each passage's share in it
    tokens: tuple[Token, ...] = ()
    prompt: str = ""  # the first, where each passage has its own
