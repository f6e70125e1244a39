import random
from xml.etree import ElementTree

import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command

from agents.simulation import material
from agents.simulation.people import KINDS, Preference, SimulatedUser
from feedback.models import Event
from search.core.passage import Passage
from search.evaluation.beir import Query
from search.models import Collection


def test_a_simulation_goes_through_the_real_loop_and_leaves_nothing_behind(make_collection, tmp_path, capsys):
    documents = [
        {"source": each["source"], "text": each["text"][:500]} for each in material.from_manual(1, 1).documents
    ]
    make_collection(documents[:6])
    arguments = (
        "--collection notes --users debugger,helpdesk,silent,hostile --searches 8 --sample 4 --nights 2 --tastes"
    )
    call_command("simulate", *arguments.split(), "--arm=agents", "--arm=clicks", f"--plot={tmp_path}/curves.svg")
    said = capsys.readouterr().out
    assert "Day 2: 8 searches so far. People corrected" in said and "All of this was simulated." in said
    lines = ElementTree.parse(tmp_path / "curves.svg").findall("{*}polyline")
    assert [len(line.get("points").split()) for line in lines] == [3, 3]
    assert [each.slug for each in Collection.objects.all()] == ["notes"] and not Event.objects.exists()
    assert not User.objects.filter(username__startswith="simulated").exists()


@pytest.mark.parametrize("argument", ["--users=wizard=2", "--users=clicker=0", "--debugged=nan", "--nights=0"])
def test_a_bad_option_is_refused_with_what_to_give(argument):
    with pytest.raises(CommandError, match="give "):
        call_command("simulate", argument)


def test_users_judge_by_their_kind_and_their_hidden_taste():
    def liked(kind, relevant, publisher="journal", taste=None):
        passage, person = Passage(1, 1, f"{publisher}/a", "", "", ""), SimulatedUser(None, KINDS[kind], "seed", taste)
        return sum(person.likes(Query(str(n), "", {passage.source: relevant}, ()), passage) for n in range(500)) / 500

    taste = Preference.sample(random.Random(0))
    assert liked("clicker", 1) == pytest.approx(0.9, abs=0.04) and (liked("hostile", 1), liked("hostile", 0)) == (0, 1)
    assert liked("clicker", 1, taste.avoided, taste) < 0.15 < liked("clicker", 0, taste.trusted, taste)
