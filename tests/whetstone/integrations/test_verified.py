"""A verified answer, as other programs get it."""

import re

import pytest
from django.core.management import call_command
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from search.api.run_events import RunEvents
from search.models import Run
from tests.feedback.driving import STAFF, edited, run_of
from tests.whetstone.integrations.test_chat import chat, connect, text_of
from tests.whetstone.integrations.test_markdown import PIECES, render
from tests.whetstone.integrations.test_mcp import call
from whetstone.integrations.written_markdown import rewrite_markdown

pytestmark = pytest.mark.filterwarnings("ignore:StreamingHttpResponse must consume")
WRITTEN = "**55** now. <img src=x> ![a](http://h/i) [b](javascript:x) [2]\n\n```sh\ncount <staff>"
MARKUP = [*PIECES, "```", "~~~", "\n\n", "> ", "- ", "**", "[x](javascript:y)", "<http://h>", "&#10;", "|a|b|\n|-|-|\n"]


@given(st.lists(st.sampled_from(MARKUP), min_size=1, max_size=16).map("".join))
def test_written_markdown_runs_nothing_and_leaves_nothing_open(text):
    shown = render(rewrite_markdown(text) + "\n\nEnd")
    assert "<img" not in shown and shown.endswith("<p>End</p>\n")
    assert all(address.startswith("http://h") for address in re.findall('href="([^"]*)', shown))


def test_written_markdown_keeps_its_structure():
    text = (
        "### Steps\n\n3. Run `a <b>` *now*:\n\n   ```sh\n   echo <x> [1]\n\n   ```\n4. See [the wiki](https://h/a)\n\n"
        "> Mind the **gap**\n\n| a | b |\n|---|---|\n| `x\\|y` | $5 |"
    )
    assert render(rewrite_markdown(text)) == render(text)


def test_chat_the_stream_and_the_command_say_who_verified_it(offices, api, token, capsys):
    run = run_of(api)
    source = run["evidence"][0]
    edited(api, run, {"op": "write_answer", "text": WRITTEN, "passages": [source["passage"]]})
    credit = f"Verified by olive on {timezone.localdate()}. Written for the question: {STAFF}"

    reply = chat(connect(token), STAFF)
    message = reply.choices[0].message
    shown = render(message.content)
    assert shown.startswith(f"<p><em>{credit}</em></p>\n<p><strong>55</strong> now. &lt;img")
    assert "count &lt;staff&gt;\n</code></pre>\n<p>[1]</p>" in shown and not re.search('<img|href="javas', shown)
    assert [note.url_citation.content for note in message.annotations] == [source["text"]]
    assert reply.whetstone["verified"]["author"] == "olive"
    assert text_of(chat(connect(token), STAFF, stream=True)).split("---")[0] == message.content.split("---")[0]

    events = list(RunEvents()(Run.objects.get(pk=reply.whetstone["run"])))
    assert [name for name, _ in events] == ["run", "plan", "evidence", "verified", "sentence", "done"]
    assert '"whole_answer": true' in events[4][1]

    call_command("ask", STAFF, collection="notes")
    printed = capsys.readouterr().out
    assert printed.startswith(f"{credit}\n\n**55** now.") and f"\n[1] {source['source']}\n" in printed


def test_an_assistant_writes_an_answer_and_sets_one_aside(offices, token):
    ask = {"collection": "notes", "question": STAFF}
    writing = [{"op": "write_answer", "text": "Ask Kim."}]
    private = call(token, "give_feedback", run=call(token, "ask", **ask, learn=False)["run"], edits=writing)
    assert "not verified" in private["answer"] and not private["verified"]["shared"]
    call(token, "give_feedback", run=call(token, "ask", **ask)["run"], edits=writing)
    served = call(token, "ask", **ask)
    assert served["answer"].startswith("*Verified by olive") and served["fixes"] == [served["verified"]]
    assert call(token, "give_feedback", run=served["run"], edits=[{"op": "reject_fix"}])["verified"] is None
