"""Examples of what a writer says around an answer, and that no source needs to bear out."""

from search.pipeline.answer.support.premises import Similarity
from search.text.content_words import content_words
from search.text.language import is_chinese
from search.text.terms import dice

_ENGLISH = (
    "Here is what you need to know.",
    "The steps are as follows.",
    "There are a few things to consider.",
    "Below is a summary of the main points.",
    "It depends on your situation.",
    "I hope this helps.",
    "Let me know if you have any other questions.",
    "If you are unsure, ask the person in charge.",
    "It may be worth checking the details before you decide.",
    "Consider consulting a professional for advice.",
    "See the documentation for more information.",
    "That is a good question.",
    "Good luck!",
    "Keep these points in mind.",
)
_CHINESE = (
    "以下是你需要了解的内容。",
    "具体步骤如下。",
    "有几点需要注意。",
    "下面是要点总结。",
    "这要看具体情况。",
    "希望对你有帮助。",
    "如果还有其他问题，欢迎继续提问。",
    "如果不确定，可以问问相关负责人。",
    "做决定之前，不妨再核实一下细节。",
    "建议咨询专业人士。",
    "更多信息请查阅文档。",
    "这是个好问题。",
    "祝你顺利！",
    "请留意以上几点。",
)


def likeness_to_asides(sentence: str, similarity: Similarity | None) -> float:
    asides = _CHINESE if is_chinese(sentence) else _ENGLISH
    if similarity and (by_meaning := similarity(sentence, asides)):
        return max(by_meaning)
    return max(dice(content_words(sentence), content_words(aside)) for aside in asides)
