from django.db import connection

from feedback import refresh
from feedback.models import Account, Event, LoggedQuery, Template, Training, Use
from feedback.store import ledger
from search.models import Run
from tests.feedback.driving import edited, on, run_of, undone
from whetstone.operations import tasks


def age(days):
    with connection.cursor() as cursor:
        cursor.execute("SET session_replication_role = replica")  # the log refuses changes
        for table in ("search_run", "feedback_event"):
            cursor.execute(f"UPDATE {table} SET created = created - make_interval(days => %s)", [days])
        cursor.execute("RESET session_replication_role")


def left():
    tasks.expire()
    return sorted(Run.objects.values_list("question", flat=True))


def test_old_questions_go_whole_and_corrected_ones_only_with_their_feedback(notes, api, owner, settings):
    plain, corrected, revisited = (run_of(api, name, depth="fast") for name in ("ferry", "noon ferry", "leaves"))
    undone(api, edited(api, edited(api, corrected, on(corrected, "ferry.txt", "pin")), {"op": "rate", "value": 1}))
    use = Use.objects.create(
        template=Template.objects.create(), user=owner, run_id=plain["id"], family=plain["id"], edits=[]
    )
    balance = ledger.account(owner.pk).balance
    age(40)
    api.post(f"/api/v1/runs/{revisited['id']}/signals/", {"kind": "copy"})
    everything = left()
    assert len(everything) == 6  # retention is off

    settings.WHETSTONE_KEEP_RUNS_DAYS = 30
    training = Training.objects.create(collection=notes)
    assert left() == everything
    training.delete()
    assert left() == ["leaves", *["noon ferry"] * 4]
    assert Event.objects.standing().filter(kind="pin").exists() and LoggedQuery.objects.exists()

    settings.WHETSTONE_KEEP_FEEDBACK_DAYS = 60
    assert len(left()) == 5
    age(25)
    assert left() == ["leaves"] and not Event.objects.exclude(run=revisited["id"]).exists()
    refresh.refresh(notes.pk)
    use.refresh_from_db()
    assert (LoggedQuery.objects.count(), use.run, Account.objects.get(user=owner).balance) == (0, None, balance)
