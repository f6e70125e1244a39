import pytest

from tests.search.samples import OFFICES

HANDBOOK = [
    *(document for document in OFFICES if document["source"] != "leave"),
    {
        "source": "leave",
        "title": "Paid time off",
        "text": "The year starts in April. Staff get 27 days of paid time off. Requests go to the team lead.",
    },
    {"source": "sick", "title": "Sickness", "text": "Staff get 10 days of sick pay. Call the team lead by nine."},
    {"source": "remote", "title": "Remote work", "text": "Staff get 40 days abroad. Laptops must be encrypted."},
    {"source": "api", "title": "Our stack", "text": "The public interface is built with Django REST Framework."},
]


@pytest.fixture
def handbook(make_collection):
    return make_collection(HANDBOOK, public=True)
