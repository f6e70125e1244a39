"""Records whose answers are excerpts of a Markdown document, made without an answerer."""

from dataclasses import replace

from search.core.answer import Sentence
from search.core.evidence import Citation, Evidence
from search.core.layout import lay_out
from search.core.passage import Passage
from search.core.plan import Plan
from search.core.record import Record
from search.index.chunking import chunks
from search.parsers import markdown

CODE = 'def feed(duck):\n    return duck.eats("<grass>")'
GUIDE = f"""# Duck guide

## Feeding

Ducks graze. Feed them at dawn. Never give them bread.

1. Fill the bowl. Use cold water.
2. Call them.

```
{CODE}
```

## Other birds

### Geese

Feed geese at dusk.

### Swans

Swans feed themselves.

## Ponds

| Pond | Depth | Note |
|---|---|---|
| Mill | 2 m | shallow; muddy |
| Weir | 5 m | |
| Long | 2 m | a \\| b |
"""
KEY = "Feed them at dawn."
FEEDING, GEESE, SWANS, PONDS = 1, 2, 3, 4


def passages(document=1, source=GUIDE):
    parsed = markdown.parse(source)
    text, parts = lay_out(parsed.blocks)
    cut = chunks(parsed.title, text, parts, lambda texts: [len(each.split()) for each in texts], 256)
    return {
        pk: Passage(pk, document, "guide.md", parsed.title, chunk.heading, chunk.text, chunk.start, parts=chunk.parts)
        for pk, chunk in enumerate(cut, 1)
    }


def quoted(passage, excerpt, key=KEY):
    """All of the passage but its headings."""
    sentences, end = [], 0
    for part in passage.parts:
        text, gap, end = passage.text[part.start : part.end], passage.text[end : part.start], part.end
        if part.kind != "heading":
            cited = (Citation(passage.id, text),)
            sentences.append(Sentence(text, "source", cited, gap, kind=part.kind, excerpt=excerpt, key=text == key))
    return sentences


def record_of(sentences, document=1, source=GUIDE, **fields):
    return Record(
        plan=Plan.from_texts("When?", ["When?"]),
        evidence=tuple(Evidence(passage, 1.0, kept=True) for passage in passages(document, source).values()),
        sentences=tuple(replace(sentence, id=f"s{n}") for n, sentence in enumerate(sentences, 1)),
        **fields,
    )


def feeding(document=1, **fields):
    """The key sentence, its section, and a second section."""
    found = passages(document)
    first = quoted(found[FEEDING], 1)
    lead = replace(first[1], excerpt=0, gap="")
    return record_of([lead, *first, *quoted(found[GEESE], 2)], document, **fields)


def ponds(document=1, **fields):
    """Two rows that are not neighbours."""
    mill, _weir, long = quoted(passages(document)[PONDS], 1)
    return record_of([mill, long], document, **fields)
