"""As in Open WebUI, `[n]` opens the n-th distinct URL of the annotations, and shows their n-th distinct title."""

import re
from urllib.parse import parse_qs, urlsplit

import pytest

from search.inference.chat.server import Server
from search.models import Passage
from search.runs import language_model
from tests.search.inference.chat.scripted import Reply, ScriptedServer
from tests.whetstone.integrations.test_chat import chat, connect, text_of

pytestmark = pytest.mark.filterwarnings("ignore:StreamingHttpResponse must consume")

MARK = re.compile(r"\[(\d+)\]")
QUESTION = "What does the harbour ferry cost, and when does it leave?"
FARES = ["The harbour ferry costs 40 kroner for adults.", "Bicycles ride on the harbour ferry for 15 kroner."]
TIMES = "The first harbour ferry leaves at six in the morning."
WINTER = "In winter the harbour ferry leaves from the northern pier."
DOGS = "Dogs on the harbour ferry must stay on the lower deck."


@pytest.fixture
def ferry(make_collection):
    """Two passages of one document, and two more documents whose titles are easily confused with it."""
    filler = " ".join(f"Lifeboat number {number} was inspected by the coast guard." for number in range(30))
    collection = make_collection(
        [
            {"source": "guide", "title": "Ferry", "text": f"{' '.join(FARES)}\n\n{filler}\n\n{TIMES}"},
            {"source": "winter", "title": "Ferry", "text": WINTER},
            {"source": "dogs", "title": "Ferry (2)", "text": DOGS},
        ]
    )
    assert not Passage.objects.filter(text__contains=FARES[0]).filter(text__contains=TIMES).exists()
    return collection


def ask(token, question, stream):
    """The reply's content, annotations and `citations`."""
    reply = chat(connect(token), question, stream=stream, reasoning_effort="low")
    if not stream:
        message = reply.choices[0].message.model_dump()
        return message["content"], message["annotations"], reply.citations
    chunks = list(reply)
    deltas = [chunk.choices[0].delta.model_dump() for chunk in chunks]
    annotations = [annotation for delta in deltas for annotation in delta.get("annotations", ())]
    return text_of(chunks), annotations, chunks[-1].citations


def distinct(annotations, field):
    return list(dict.fromkeys(annotation["url_citation"][field] for annotation in annotations))


def opened_by(url):
    """The title of the document that a link opens, and the words that it marks there."""
    query = {name: values[0] for name, values in parse_qs(urlsplit(url).query).items()}
    passage = Passage.objects.get(pk=query["passage"])
    return passage.document.title, passage.text[int(query["from"]) : int(query["to"])]


@pytest.mark.parametrize("stream", [False, True])
def test_each_mark_opens_its_own_quote_under_its_own_title(ferry, token, stream):
    sentences = [*FARES, TIMES, WINTER, DOGS]
    with ScriptedServer(Reply(" ".join(f"{sentence} [1]" for sentence in sentences))) as scripted:
        language_model.connect(Server("test-model", scripted.url))
        content, annotations, citations = ask(token, QUESTION, stream)

    urls, titles = distinct(annotations, "url"), distinct(annotations, "title")
    answer, _, footer = content.partition("\n---\n")
    marked = re.findall(r"\s*(.+?) \[(\d+)\]", answer)
    assert [sentence for sentence, _ in marked] == sentences
    for sentence, number in marked:
        url, title = urls[int(number) - 1], titles[int(number) - 1]
        document_title, quote = opened_by(url)
        assert quote == sentence and title.startswith(document_title)
        assert {"url": url, "title": title}.items() <= annotations[sentences.index(sentence)]["url_citation"].items()
    assert citations == urls
    assert re.findall(r"\[(\d+)\] \[.+\]\((.+)\)", footer) == [(str(n), url) for n, url in enumerate(urls, 1)]


def test_a_documents_own_footnote_is_no_mark(make_collection, token):
    make_collection([{"source": "ferry", "text": "The harbour ferry [7] costs 40 kroner for adults."}])
    content, annotations, _ = ask(token, "What does the harbour ferry cost?", stream=False)
    assert "costs 40 kroner" in content and set(MARK.findall(content)) == {"1"} and len(annotations) == 1
