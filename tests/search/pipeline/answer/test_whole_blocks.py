import pytest

from search.runs.presentation.plain_text import plain_text
from tests.search.pipeline.answer.test_lists import cites_kept_passages_exactly, upload

FILLER = "The kiln cools slowly while the potters sweep the yard. "


def code(lines):
    hooks = [f"    step_{n}(kiln, tray, {n})," for n in range(lines)]
    return "\n".join(["hooks = [", "    glaze_timeout(seconds=40),  # the glaze timeout", *hooks, "]"])


@pytest.fixture
def answer(make_collection, ask):
    def answer(text, question):
        notes = make_collection([{"source": "bus", "text": "Buses leave at six."}])
        run = ask(upload(notes, "kiln.md", ["# Kiln", "", text]), question, limit=1)
        assert cites_kept_passages_exactly(run.record)
        return run.record, plain_text(run, lambda _: "")

    return answer


def test_code_that_runs_through_passages_is_shown_whole_and_once(answer):
    record, shown = answer(f"Register them:\n\n```\n{code(50)}\n```", "glaze_timeout seconds")
    assert shown.count(code(50)) == shown.count("glaze_timeout(") == 1 and "…" not in shown
    assert (record.sentences[0].text, record.sentences[0].key) == (code(50), True)
    assert len(record.sentences[0].citations) > 1


def test_code_that_is_too_long_has_its_cut_marked(answer):
    _, shown = answer(f"```\n{code(200)}\n```", "glaze_timeout seconds")
    assert "glaze_timeout" in shown and "step_199" not in shown and shown.strip().endswith("),\n…")


@pytest.mark.parametrize("bullet", ["- ", ""])
@pytest.mark.parametrize("filler", [0, 30])
def test_a_sentence_comes_with_the_start_of_its_item_or_definition(answer, bullet, filler):
    entry = f"`vent_mode` - Opens a flap. {FILLER * filler}Visitors may not change the fan speed."
    _, shown = answer(f"{bullet}{entry}", "May visitors change the fan speed?")
    assert bullet + entry.replace("`", "") in shown
    assert not bullet or shown.count("fan speed") == 1


def test_a_glossary_entry_comes_with_its_term(answer):
    _, shown = answer("<dl><dt>Bisque</dt><dd>Firing takes nine hours.</dd></dl>", "How many hours does firing take?")
    assert "Bisque\n\nFiring takes nine hours." in shown
