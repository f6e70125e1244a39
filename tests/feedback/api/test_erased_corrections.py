import pytest

from feedback.models import Case, Event, Vote
from tests.feedback.driving import edited, events, kept, on, run_of, undone


def test_a_correction_made_again_after_it_was_erased_is_logged_and_learned(offices, api):
    run = run_of(api)
    pin = on(run, "leave", "pin")
    edited(api, run, pin)
    assert "leave" in kept(run_of(api))
    assert api.delete("/api/v1/feedback/").status_code == 204
    assert "leave" not in kept(run_of(api))
    for _ in range(2):
        edited(api, run, pin)
    assert [each["kind"] for each in events(api)] == ["pin"]
    assert "leave" in kept(run_of(api))
    assert Case.objects.count() == 1


@pytest.mark.parametrize("erased", ["pin", "rate"])
def test_only_the_erased_part_is_logged_again(offices, api, erased):
    run = run_of(api)
    edits = on(run, "leave", "pin"), {"op": "rate", "value": 1}
    edited(api, run, *edits)
    votes = Vote.objects.count()
    api.delete(f"/api/v1/feedback/{Event.objects.get(kind=erased).pk}/")
    edited(api, run, *edits)
    assert (sorted(each["kind"] for each in events(api)), Vote.objects.count()) == (["pin", "rate"], votes)


def test_an_undo_made_again_withdraws_again(offices, api):
    run = run_of(api)
    pinned = edited(api, run, on(run, "leave", "pin"))
    undone(api, pinned)
    edited(api, pinned, {"op": "rate", "value": 1})  # which wants the pin again
    assert Event.objects.standing().filter(kind="pin").exists()
    undone(api, pinned)
    assert not Event.objects.standing().filter(kind="pin").exists()
