"""The prefixes of encoders that were trained with them, but whose files do not say so."""

import re
from typing import NamedTuple


class Prompts(NamedTuple):
    query: str = ""
    passage: str = ""


_FAMILIES = {
    r"nomic-embed-text": Prompts("search_query: ", "search_document: "),
    r"\be5-(?:small|base|large)(?!-instruct)": Prompts("query: ", "passage: "),
}


def prompts_by_name(name: str) -> Prompts:
    known = (prompts for family, prompts in _FAMILIES.items() if re.search(family, name, re.IGNORECASE))
    return next(known, Prompts())
