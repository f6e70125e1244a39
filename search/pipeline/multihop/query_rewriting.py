"""Query rewriting: paraphrases and a translation of a question, from a language model."""

from search.inference.chat.model import ChatModel, Prompt
from search.inference.chat.replies import TEXT, TEXTS, first_object, line, schema_of
from search.messages import Problem
from search.pipeline.answer.llm.prompts import as_data
from search.pipeline.multihop.plan_state import PlanState
from search.text.language import is_chinese
from search.text.numbers import offered_numbers, stated_numbers
from search.text.terms import codes

_MAX_ADDITION = 200  # characters

_SYSTEM = """You reword a question without answering it. Keep its meaning, names and numbers.
Reply with one JSON object:
{"rewordings": ["...", "..."], "translation": "..."}
- rewordings: two, in the question's language, with the words that a document on the subject would use.
- translation: the question in %s."""
_SCHEMA = schema_of(rewordings=TEXTS, translation=TEXT)


def rewordings(llm: ChatModel, question: str) -> list[str]:
    """Up to two in its own language, and then one in another. Raises Problem."""
    system = _SYSTEM % ("English" if is_chinese(question) else "Chinese")
    prompt = Prompt(system, as_data(question), 250, schema=_SCHEMA, optional=True)
    reply = first_object(llm.complete(prompt), {"rewordings"})
    listed = reply.get("rewordings")
    texts = map(line, [*(listed[:2] if isinstance(listed, list) else ()), reply.get("translation")])
    return [text for text in dict.fromkeys(texts) if text not in ("", "...", question) and _is_faithful(text, question)]


def rewrite_query(llm: ChatModel, state: PlanState) -> str:
    """For corrective retrieval, which goes on without it if the model fails."""
    try:
        return next(iter(rewordings(llm, state.glossary.annotate(state.plan.standalone))), "")
    except Problem:
        return ""


def _is_faithful(text: str, question: str) -> bool:
    same_numbers = stated_numbers(question) <= offered_numbers(text) and codes(question) == codes(text)
    return same_numbers and len(text) <= len(question) + _MAX_ADDITION
