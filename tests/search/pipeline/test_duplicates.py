from tests.search.samples import OFFICES

POLICY = (
    "Laptops are replaced every {years} years, or sooner if they cannot be repaired. Bring the old one to the help "
    "desk on the ground floor, where it is wiped and passed on to a school. Chargers, docks and screens stay with you, "
    "since they fit the new model too. Nobody has to ask a manager, and the cost is never charged to a team."
)


def test_copies_take_one_place_and_a_passage_with_another_figure_keeps_its_own(make_collection, ask):
    copies = [{"source": f"copy-{n}", "text": POLICY.format(years=3) + " Thanks!" * (n % 2)} for n in range(6)]
    collection = make_collection([*copies, {"source": "other", "text": POLICY.format(years=4)}, *OFFICES])
    kept = [item.passage.source for item in ask(collection, "How often are laptops replaced?").record.kept]
    assert sorted(source.partition("-")[0] for source in kept) == ["copy", "other"]


def test_a_notice_under_many_headings_leaves_room_for_the_rest(make_collection, ask):
    notice = "Parking permits: read the parking permit rules before you use a parking permit."
    sections = [f"# Issue {n}\n\n{notice}" for n in range(11, 19)] + ["# Rules\n\nA permit must lie on the dashboard."]
    collection = make_collection([{"source": "newsletter", "text": "\n\n".join(sections)}, *OFFICES])

    def best(question):
        return [item.passage.text for item in ask(collection, question).record.evidence[:5]]

    listed = best("parking permit rules")
    assert sum(notice in text for text in listed) == 1
    assert any("dashboard" in text for text in listed)
    assert any(text.startswith("Issue 17") for text in best("parking permits in issue 17"))
