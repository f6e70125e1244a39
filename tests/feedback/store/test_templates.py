import json

from django.test import Client

from feedback.models import Template, Version
from feedback.store.offers import matching_offers
from search.models import Run
from tests.feedback.driving import edited, events, item, on, run_of, undone
from tests.feedback.store.conftest import PLANS, SECOND, applied, offers, on_run

WITHOUT_BLOG = {"op": "filter", "exclude_sources": ["secret-blog.md"]}


def test_one_persons_fix_is_offered_previewed_and_applied_for_another(save, rita, api):
    here = save(WITHOUT_BLOG, {"op": "style", "format": "bullets"})
    assert rita.get(here).json()["patterns"] == ["Is {A} cheaper than {B}?"]
    run = run_of(rita, SECOND, depth="fast")
    (offer,) = offers(rita, run)
    assert offer["slots"] == {"A": "Solo", "B": "Grand"} and not offers(rita, run_of(rita, "Who suits banks?"))
    preview = rita.get(on_run(run, here)).json()
    assert preview["searches"] == ["Solo price", "Grand price"] and "we hear" in preview["before"]
    child = rita.post(on_run(run, here)).json()
    assert child["parent"] == run["id"] and child["answer"]["text"] == preview["after"]
    assert "4 euros" in preview["after"] and "900 euros" in preview["after"] and not offers(rita, child)
    assert {each["actor"] for each in child["edits"]} == {"template"}
    assert len(rita.get("/api/v1/feedback/?actor=template").json()["results"]) == 4
    assert events(api, "?actor=template") == []
    assert undone(rita, child)["answer"]["text"] == run["answer"]["text"]
    assert [
        each["title"] for each in rita.get("/api/v1/templates/?q=cheaper&tag=money&author=olive").json()["results"]
    ] == ["Prices"]

    assert rita.put(f"{here}installation/", {"automatic": True}).json()["automatic"]
    asked = run_of(rita, "is Team cheaper than Solo", depth="fast")
    assert (
        "30 euros"
        in Template.objects.get(starter=None).uses.get(automatic=True, run__parent=asked["id"]).run.record.answer
    )


def test_steps_that_refer_to_one_another_are_renumbered_and_starters_work(plans, api):
    steps = [{"op": "add_subquery", "text": "{a} suits"}, {"op": "add_subquery", "text": "price of #2"}]
    made = api.post("/api/v1/templates/", {"title": "Chain", "patterns": ["about {a}"], "steps": steps}).json()
    run = edited(api, run_of(api, "about Solo", depth="fast"), {"op": "add_subquery", "text": "students"})
    child = api.post(on_run(run, f"/{made['id']}/")).json()
    assert [step["text"] for step in child["plan"]] == ["about Solo", "students", "Solo suits", "price of #3"]
    run = run_of(api, "Compare Solo and Grand on price")
    (starter,) = (each["template"] for each in offers(api, run))
    assert (starter["author"], starter["measured"]["people"]) == (None, 0)
    answer = api.post(on_run(run, f"/{starter['id']}/")).json()["answer"]["text"]
    assert "4 euros" in answer and "900 euros" in answer


def test_publishing_reveals_no_private_question_passage_or_source(save, api, rita, api_as, member, make_collection):
    here = save(WITHOUT_BLOG, lambda run: on(run, "plans/team.md", "pin"))
    disclosed = api.get(f"{here}publication/").json()
    stranger = member("sam")
    sam = api_as(stranger)
    fork = sam.post(f"{here}forks/").json()
    assert sam.get(f"{here}export/").json()["steps"] == fork["steps"] == disclosed["to_others"]["steps"]
    assert rita.get(here).json()["steps"] == disclosed["to_collection"]["steps"] != fork["steps"]
    client = Client()
    client.force_login(stranger)
    seen = json.dumps([sam.get(here).json(), fork]) + client.get(here.replace("/api/v1/templates", "/store")).text
    assert not any(word in seen for word in ("secret-blog", "team.md", "small firms", "Basic"))
    assert fork["credit"] == "olive" and not sam.get("/api/v1/templates/?q=secret").json()["count"]

    file = api.get(f"{here}export/").json()
    for number, change in enumerate(
        (
            {"description": "Skips Secret-Blog.md"},
            {"patterns": ["Is it cheap?"], "steps": [{"op": "cut", "position": 1}]},
        ),
        2,
    ):
        assert api.put(here, file | change).json()["version"] == number
        assert api.put(f"{here}publication/", {"visibility": "everyone", "version": number}).status_code == 400
    assert sam.get(here).json()["versions"] == [1] and sam.get(f"{here}export/?version=2").status_code == 404
    api.put(here, file)
    assert api.put(f"{here}publication/", {"visibility": "collection", "version": 3}).status_code == 400
    api.put(f"{here}publication/", {"visibility": "collection", "version": 4})
    assert (sam.get(here).status_code, rita.get(here).status_code, rita.put(here, file).status_code) == (404, 200, 403)
    api.put(here, file | {"title": "For all"})
    api.put(f"{here}publication/", {"visibility": "everyone", "version": 5})
    assert (sam.get(here).json()["versions"], rita.get(here).json()["versions"]) == ([5, 1], [5, 4, 1])


def test_a_step_whose_passage_is_gone_is_blanked_and_skipped(save, api, rita, plans, add):
    here = save(lambda run: on(run, "plans/team.md", "pin"))
    add(plans, [PLANS[1] | {"text": "New this year.\n\n" + PLANS[1]["text"]}])
    child = applied(rita, here)
    assert item(child, "plans/team.md")["pinned"]
    api.delete(f"/api/v1/collections/notes/documents/{item(child, 'plans/team.md')['document']}/")
    assert "small firms" not in json.dumps([each.data for each in Version.objects.all()])
    child = applied(rita, here)
    assert "Step 3 of the template was skipped: its passage is no longer in this collection." in child["notices"]
    assert "900 euros" in child["answer"]["text"]
    save(WITHOUT_BLOG, lambda run: on(run, "plans/solo.md", "pin"))
    api.delete("/api/v1/collections/notes/")
    assert not any(word in json.dumps([each.data for each in Version.objects.all()]) for word in ("students", "blog"))


def test_what_people_do_ranks_templates_and_operators_moderate(save, api, rita, api_as, member, plans):
    good, bad = save(), save()
    for name in ("ann", "bob", "cat", "dan", "eve"):
        user = api_as(member(name, plans))
        liked = edited(user, child := applied(user, good), {"op": "rate", "value": 1})
        edited(user, liked, {"op": "style", "length": "long"})
        edited(user, {"id": child["parent"]}, {"op": "rate", "value": -1})
        undone(user, applied(user, bad))
    edited(api, applied(api, bad), {"op": "rate", "value": 1})
    undone(rita, applied(rita, good, learn=False))
    listed = rita.get("/api/v1/templates/").json()["results"]
    assert [each["measured"]["people"] for each in (listed[0], listed[-1])] == [5, 5]
    assert listed[0]["measured"]["low"] > 0.5 > listed[-1]["measured"]["high"]
    run = Run.objects.get(pk=run_of(rita, SECOND)["id"])
    (offer,) = (each for each in matching_offers(run.user, run) if not each.listing.template.starter)
    assert offer.listing.template.pk == listed[0]["id"] and "helped most" in str(offer.recommendation)

    assert api.put(f"{good}reviews/", {"stars": 5}).status_code == 403
    assert rita.put(f"{good}reviews/", {"stars": 1, "text": "<b>Rude</b>"}).json()["measured"]["people"] == 6
    (review,) = api.get(f"{good}reviews/").json()["results"]
    api.post(f"{good}reports/", {"reason": "rude", "review": review["id"]})
    rita.post(f"{bad}reports/", {"reason": "spam"})
    assert rita.get("/api/v1/store/reports/").status_code == 403
    boss = member("boss")
    boss.is_staff = True
    boss.save()
    client = Client()
    client.force_login(boss)
    assert "&lt;b&gt;Rude" in client.get("/store/moderation/").text
    for report in api_as(boss).get("/api/v1/store/reports/").json()["results"]:
        decision = {"upheld": True, "reason": "spam"}
        assert api_as(boss).post(f"/api/v1/store/reports/{report['id']}/", decision).status_code == 204
    assert rita.get(bad).status_code == 404 and api.get(bad).json()["hidden"] == "spam"
    assert rita.get(good).json()["measured"]["people"] == 5


def test_a_copy_escapes_neither_a_price_nor_an_operator_nor_crowds_the_offers(save, api, rita, member):
    from feedback.store import moderation

    paid, twin = save(price=5), save(price=5)
    assert len(offers(rita, run_of(rita, SECOND))) == 1
    rita.post(f"{paid}purchase/", {"price": 5})
    copy = f"/api/v1/templates/{rita.post('/api/v1/templates/', rita.get(f'{paid}export/').json()).json()['id']}/"

    def publish(price):
        return rita.put(f"{copy}publication/", {"visibility": "everyone", "price": price, "version": 1})

    assert "at least as much" in publish(0).text
    rita.post(f"{paid}reports/", {"reason": "my own words"})
    boss = member("boss")
    boss.is_staff = True
    moderation.decide(boss, moderation.reports(boss).get().pk, upheld=True)
    assert "same patterns and steps" in publish(5).text
    assert "has hidden" in rita.get(paid).text and rita.get(twin).status_code == 200
    assert "my own words" not in api.get(paid).text
