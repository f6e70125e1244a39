"""Plans, rankings and answers change only on purpose. After such a change: `pytest tests/golden --record`."""

from pathlib import Path

import pytest
from django.core.files.base import ContentFile

from search.ingest import actions, intake, worker
from tests.feedback.driving import edited, run_of

# Processors differ in how they round int8 models, and most for the multilingual ones.
SCORE_TOLERANCE = {"en": 0.03, "zh": 0.05}
LISTED = 5
# Each is a thread of questions, asked at every depth.
THREADS = {
    "en": [
        ["How many days of paid leave do I get?"],
        ["When is a doctor's note needed?"],
        ["i left my computer on the bus, what now"],
        ["What does E4012 mean?"],
        ["What is the default of UPLINK_TIMEOUT?"],
        ["How do I roll back a release?"],
        ["How do I reset my password?"],
        ["What is the battery life of the Fulmar?"],
        ["How much may a hotel cost a night?"],
        ["Which opened first, the Tromsø office or the Gdańsk office?"],
        ["Where did the person who leads the Tromsø office study?"],
        ["How long does probaton last?"],
        ["Summarize Your first month"],
        ["Who won the 1974 chess olympiad?"],
        ["Who leads the Gdańsk office?", "When did it open?"],
    ],
    "zh": [
        ["每年有几天年假？"],
        ["出差住宿每晚最多多少钱？"],
        ["青岛办公室和厦门办公室哪个员工更多？"],
        ["午餐几点供应？"],
        ["火星有几颗卫星？"],
        ["青岛办公室的负责人是谁？", "它是哪年成立的？"],
    ],
}


def outline(run):
    return {
        "plan": [step["text"] for step in run["plan"]],
        "evidence": {
            f"{item['source']}: {item['text'][:30]}": {"score": item["score"], **item["shares"]}
            for item in run["evidence"]
        },
        "conflicts": [[side["value"] for side in conflict["sides"]] for conflict in run["conflicts"]],
        "answer": run["answer"]["text"],
    }


def results(api, threads):
    runs = {}
    for thread in threads:
        for depth in ("fast", "auto", "deep"):
            session = {}
            for question in thread:
                run = run_of(api, question, depth=depth, learn=False, **session)
                runs[f"{depth}: {question}"], session = run, {"session": run["session"]}
    (question,) = threads[0]
    run = run_of(api, question)
    second = run["evidence"][1]["passage"]
    runs["graded"] = edited(api, run, {"op": "label", "passage": second, "grade": 2})
    runs["asked again"] = run_of(api, question)
    runs["searched further"] = edited(api, run, {"op": "add_subquery", "text": threads[1][0]})
    return {name: outline(run) for name, run in runs.items()}


@pytest.mark.parametrize("language", THREADS)
def test_results_are_as_recorded(make_collection, api, golden, language):
    notes, folder = make_collection(), Path(__file__).with_name("documents") / language
    files = [ContentFile(path.read_bytes(), path.name) for path in sorted(folder.iterdir())]
    actions.submit(notes, [intake.from_file(file) for file in files])
    worker.drain(notes.pk, 600)

    actual = results(api, THREADS[language])
    expected = golden(f"results-{language}", actual)
    assert actual.keys() == expected.keys()
    for name, recorded in expected.items():
        evidence = actual[name].pop("evidence")
        for passage, scores in list(recorded.pop("evidence").items())[:LISTED]:
            assert evidence.get(passage) == pytest.approx(scores, abs=SCORE_TOLERANCE[language]), (name, passage)
        assert actual[name] == recorded, name
