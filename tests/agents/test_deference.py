import pytest

from agents.models import Proposal
from feedback.models import Event, Vote
from search.models import Run
from tests.agents.driving import about, earn, prefer, review, reviewed
from tests.agents.test_reviews import labels, misled
from tests.feedback.driving import edited, item, on, run_of, undone

GOSSIP, REGISTER = "gossip/Aldby", "register/Aldby"
REWORDED = "What is the population of Aldby?"


def judge(api, kind, question=REWORDED):
    """For the gossip, or against the register. The agent of a user who is misled says the opposite of both."""
    run = run_of(api, question, filters={"sources": [GOSSIP]} if kind == "rate" else {})
    edit = {
        "pin": lambda: on(run, GOSSIP, "pin"),
        "label": lambda: on(run, GOSSIP, "label", grade=1),
        "rate": lambda: {"op": "rate", "value": 1},
        "exclude": lambda: on(run, REGISTER, "exclude"),
    }[kind]()
    return edited(api, run, edit)


def mislead(api):
    """A dislike of gossip, a source closed at once and a quick rewording all speak against the gossip."""
    prefer(api, ["Hovden"])
    run = misled(api, "Aldby")
    run_of(api, "How many people live in Aldby now?")
    review()
    return run


@pytest.mark.parametrize("person_first", [True, False])
@pytest.mark.parametrize("kind", ["pin", "label", "rate", "exclude"])
def test_no_label_stands_against_a_members_judgment_of_another_wording(towns, api, api_as, member, kind, person_first):
    rita = api_as(member("rita", towns))
    if person_first:
        judge(rita, kind)
    run = mislead(api)
    if not person_first:
        assert labels(run) == {GOSSIP: 0, REGISTER: 2}
        judge(rita, kind)
    assert labels(run) == ({GOSSIP: 0} if kind == "exclude" else {REGISTER: 2})
    assert not Vote.objects.filter(event__retraction__isnull=False).exists()


def test_a_pin_of_its_own_person_holds_after_a_quick_rewording(towns, api):
    judge(api, "pin", about("Aldby"))
    mislead(api)
    assert not Event.objects.filter(actor="agent", kind="label", source=GOSSIP, data__grade=0).exists()


def test_a_verified_passage_counts_as_pinned_also_once_its_document_is_edited(towns, api, add):
    run = Run.objects.get(pk=(said := run_of(api, REWORDED))["id"])
    passage = next(each.passage for each in run.record.evidence if each.passage.source == GOSSIP)
    about_run = {"collection": towns, "user": run.user, "run": run, "seen": run.pk, "family": run.family}
    named = {"data": {"passage": passage.id}, "document": passage.document, "quote": passage.text}
    Event.objects.create(**about_run, **named, kind="verify", stage="evidence", question=REWORDED, query=REWORDED)
    add(towns, [{"source": GOSSIP, "title": "Talk of Aldby", "text": f"{passage.text} Often."}])
    later = mislead(api)
    assert item(later, GOSSIP)["passage"] != item(said, GOSSIP)["passage"] and labels(later) == {REGISTER: 2}


def test_strangers_other_needs_and_undone_judgments_do_not_bind_it(towns, api, api_as, member):
    api.patch("/api/v1/collections/notes/", {"public": True})
    rita = api_as(member("rita", towns))
    judge(api_as(member("sam")), "pin")
    undone(rita, judge(rita, "pin"))
    for question in (about("Brevik"), "Who likes to talk?"):
        edited(rita, run_of(rita, question), on(run_of(rita, REWORDED, learn=False), GOSSIP, "pin"))
    assert labels(mislead(api)) == {GOSSIP: 0, REGISTER: 2}


def test_a_proposal_is_dropped_once_a_member_says_otherwise(towns, api, api_as, member):
    def proposed():
        return [edit for proposal in reviewed(api, run)["proposals"] for edit in proposal["edits"]]

    earn(api, "evidence")
    run = misled(api, "Aldby")
    assert on(run, REGISTER, "label", grade=2) in proposed()
    judge(api_as(member("rita", towns)), "exclude")
    assert on(run, REGISTER, "label", grade=2) not in proposed()


@pytest.mark.parametrize("kind", ["pin", "exclude"])
def test_it_applies_nothing_against_a_judgment(towns, api, api_as, member, kind):
    earn(api, "evidence")
    api.patch("/api/v1/agent/", {"may_apply": True})
    judge(api_as(member("rita", towns)), kind)
    assert reviewed(api, misled(api, "Aldby"))["applied"] is None
    assert reviewed(api, misled(api, "Brevik"))["applied"]


def test_a_later_judgment_retracts_what_it_applied(towns, api, api_as, member):
    earn(api, "evidence")
    api.patch("/api/v1/agent/", {"may_apply": True})
    version = {"id": reviewed(api, misled(api, "Aldby"))["applied"]}
    assert labels(version) == {REGISTER: 2}
    judge(api_as(member("rita", towns)), "exclude")
    assert labels(version) == {} and Proposal.objects.exclude(applied=[]).get().agreed is None
