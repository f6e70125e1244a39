import json
from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from search.core.edits import KINDS, Refused, parse

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=5), st.lists
)


@given(st.data())
def test_any_json_is_refused_or_survives_being_stored(data):
    op = data.draw(st.sampled_from(sorted(KINDS)))
    fields = data.draw(st.dictionaries(st.sampled_from(sorted(KINDS[op].model_fields)), VALUES))
    with suppress(Refused):
        (edit,) = parse([fields | {"op": op}])
        stored = json.dumps([edit.model_dump(mode="json")], ensure_ascii=False).encode()
        assert b"\\u0000" not in stored
        assert (again := parse(json.loads(stored))) == [edit] and again[0].given == edit.given
