from django.db import connection
from django.test.utils import CaptureQueriesContext

from search.core.question import Filters
from search.models import Membership, Restriction
from tests.search.samples import delete_document

ASKED = "How many people work in the Oslo office?"
OFFICES = [
    {"source": "oslo", "title": "Oslo", "text": "Forty people work in the Oslo office.", "date": "2020-01-01"},
    {"source": "bergen", "title": "Bergen", "text": "Nine people work in the Bergen office."},
]


def test_a_repeated_query_skips_the_indexes_until_anything_that_matters_changes(
    make_collection, ask, add, django_user_model
):
    notes = make_collection(OFFICES)
    rita, sam = (django_user_model.objects.create_user(name) for name in ("rita", "sam"))
    Membership.objects.bulk_create(Membership(collection=notes, user=user) for user in (rita, sam))

    def searched(**options):
        with CaptureQueriesContext(connection) as queries:
            record = ask(notes, ASKED, depth="fast", **options).record
        return record, any("ORDER BY impact" in each["sql"] for each in queries)

    (first, fresh), (again, fresh_again) = searched(), searched(user=rita)
    assert (fresh, fresh_again) == (True, False) and again.evidence == first.evidence

    Restriction.objects.create(collection=notes, source="oslo").users.add(sam)
    assert [item.passage.source for item in searched(user=rita)[0].evidence] == ["bergen"]
    assert searched(user=sam)[0].evidence == first.evidence

    recent = Filters(after=first.evidence[0].passage.date.replace(year=2022))
    assert not searched(filters=recent)[0].evidence
    add(notes, [OFFICES[0] | {"date": "2024-01-01"}])
    assert "Forty" in searched(filters=recent)[0].answer

    add(notes, [OFFICES[0] | {"text": "Sixty people work in the Oslo office."}])
    assert "Sixty" in searched()[0].answer
    delete_document(notes.documents.get(source="oslo"))
    assert [item.passage.source for item in searched()[0].evidence] == ["bergen"]
