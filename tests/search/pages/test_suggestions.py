import pytest

from search.models import Run
from search.restrictions.actions import restrict
from search.restrictions.audience import Audience

BODY = "Write to the office a week ahead, and say which days you mean."
DOCUMENTS = {
    "leave.md": f"# Leave\n\n## Overview\n\n{BODY}\n\n## 2.1 How do I request sick leave?\n\n{BODY}",
    "travel.md": f"# Travel\n\n## Overview\n\n{BODY}\n\n## Booking rail travel\n\n{BODY}\n\n## get_fare()\n\n{BODY}",
    "merger.md": f"# The merger with Acme\n\n{BODY}",
    "zh.md": "# 报销\n\n## 差旅报销流程\n\n请在出差结束后的一周之内提交发票。",
}


@pytest.fixture
def handbook(make_collection):
    return make_collection([{"source": source, "text": text} for source, text in DOCUMENTS.items()])


def test_suggestions_come_from_the_headings_that_a_viewer_may_see(handbook, owner, client, django_user_model):
    rita = django_user_model.objects.create_user("rita")
    handbook.memberships.create(user=rita)
    client.force_login(rita)
    telling = {"How do I request sick leave?", "What about “Booking rail travel”?", "“差旅报销流程”是怎么回事？"}
    assert set(client.get("/c/notes/").context["examples"]) == {*telling, "What about “The merger with Acme”?"}

    restrict(handbook, "merger.md", Audience())
    page = client.get("/c/notes/")
    assert set(page.context["examples"]) == telling and "Acme" not in page.text

    client.post("/c/notes/", {"question": page.context["examples"][0]})
    assert Run.objects.get().question == "How do I request sick leave?"
