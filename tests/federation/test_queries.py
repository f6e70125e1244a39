"""What one more collection costs a search of all."""

from django.db import connection
from django.test.utils import CaptureQueriesContext

from search.models import Run
from search.models.restrictions import hidden_from, hidden_in_each
from search.restrictions.actions import restrict
from search.restrictions.audience import Audience
from search.runs import actions, execution, scope
from tests.federation.driving import HOLIDAY, ask_all

# Its term counts, keyword search, vector search, passages and their vectors, its feedback and its verified answers.
EACH = 7


def test_a_further_collection_costs_only_its_own_search(rita, make_collection, api_as):
    hers, counts = api_as(rita), []
    ask_all(hers, "When did the Oslo office open?")
    for batch in range(2):
        for number in range(3):
            further = make_collection([{"source": "a", "text": "Some text about boats."}], slug=f"c{batch}{number}")
            further.memberships.create(user=rita)
            further.consents.create(user=rita)
            restrict(further, "elsewhere", Audience())
        with CaptureQueriesContext(connection) as queries:
            assert len(ask_all(hers, HOLIDAY, learn=False)["collections"]) == 5 + 3 * batch
        counts.append(len(queries))
    assert 0 < counts[1] - counts[0] <= 3 * EACH


def test_a_restriction_hides_a_name_only_in_its_own_collection(rita, notes, policies, add):
    add(policies, [{"source": "oslo", "text": "Open to all."}])
    restrict(notes, "oslo", Audience())
    ids = [notes.pk, policies.pk]
    assert hidden_in_each(rita.pk, ids) == {notes.pk: {notes.documents.get(source="oslo").pk}, policies.pk: set()}
    for user in (None, rita.pk, notes.owner_id):
        assert hidden_in_each(user, ids) == {pk: hidden_from(user, pk) for pk in ids}


def test_a_role_that_is_lost_during_the_search_is_noticed(rita, notes, policies):
    run = actions.ask(actions.Asker(rita), scope.named(rita, scope.ALL), HOLIDAY)
    assert run.searched == [notes, policies]
    policies.memberships.all().delete()
    execution.execute(run)
    assert "27 days" not in run.record.answer
    assert not Run.objects.filter(collection=policies).exists()
