import pytest

from search.inference.chat.replies import first_object

STEPS = {"steps": ["Where was #1 born?"]}


@pytest.mark.parametrize(
    "reply",
    [
        '{"steps": ["Where was #1 born?",],}',
        "{'steps': ['Where was #1 born?']}",
        '```json\n{steps: ["Where was #1 born?"],}\n```\nEnjoy {it}.',
        '# Plan {below}, see http://localhost\n{"steps": ["Where was #1 born?"]}',
        'Format {"steps": [...]}, so {"steps": ["Where was #1 born?"]}',
        '{"sub-plan": {"steps": ["Where was #1 born?"]}}',
        '{"plan": {"steps": ["Where was #1 born?"]}}',
        '{"steps": ["Where was #1 born?"]} or else {"steps": []}',
    ],
)
def test_the_first_object_is_found_and_repaired(reply):
    assert first_object(reply, {"steps"}) == STEPS


@pytest.mark.parametrize(
    "reply", ["", "{}", '{"answer": 1}', '{"steps": ["Where wa', '{"steps": [{"a": 1}, {"b', '{"steps":' * 800]
)
def test_an_object_that_is_absent_or_cut_off_is_not_invented(reply):
    assert first_object(reply, {"steps"}) == {}
