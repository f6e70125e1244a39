"""Every field of a record has a rule, and no hidden word survives the rules.

The records here are made up. Each text in one is a list of tags, such as `<doc2>`, for all whose words it may hold.
"""

import dataclasses
import json
import random
import typing
from dataclasses import replace

import pytest
from pydantic import BaseModel, TypeAdapter

from search import redaction
from search.core import edits as v
from search.core.answer import Fallback, Prompted, Sentence
from search.core.evidence import Citation, Conflict, Evidence, FeedbackBoosts, Hit, Search, Side
from search.core.fixes import AppliedFix
from search.core.passage import Passage
from search.core.plan import Finding, Plan, Subquery
from search.core.question import Filters, Style
from search.core.record import AppliedEdit, Record, Unedited
from search.core.redaction_rules import RULES, Policy, redact
from search.messages import Message
from search.models import Run
from search.restrictions.actions import restrict
from search.restrictions.audience import Audience
from search.runs import actions, execution
from tests.search.samples import OFFICES

RECORD = TypeAdapter(Record)
DOCUMENTS = (1, 2, 3, 4)
SEEDS = range(300)
# The strings that hold nobody's words. Any other must be given a tag below.
FIXED = {
    Record: {"model", "timings_ms", "knowledge"},
    Message: {"template"},
    Fallback: {"template"},
    Subquery: {"id"},
    Hit: {"features", "contributions"},
    Evidence: {"features", "contributions", "subqueries"},
    Sentence: {"gap", "id", "edit"},
    AppliedFix: {"edit"},
    AppliedEdit: {"id", "run", "actor"},
    **{kind: {"subquery", "sentence"} for kind in v.KINDS.values()},
}


def fields_of(kind):
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        return {name: field.annotation for name, field in kind.model_fields.items()}
    return typing.get_type_hints(kind) if dataclasses.is_dataclass(kind) or hasattr(kind, "_fields") else {}


def leaves(hint):
    if typing.get_origin(hint) is typing.Annotated:
        return leaves(hint.__origin__)
    arguments = typing.get_args(hint)
    return [leaf for argument in arguments for leaf in leaves(argument)] if arguments else [hint]


def types_in(kind):
    inner = [leaf for hint in fields_of(kind).values() for leaf in leaves(hint) if fields_of(leaf)]
    return {kind}.union(*map(types_in, inner))


def test_every_field_of_a_record_and_of_the_values_in_it_is_classified():
    assert {kind: set(RULES.get(kind, ())) for kind in types_in(Record)} == {
        kind: set(fields_of(kind)) for kind in RULES
    }


def test_an_unclassified_field_is_never_passed_on(monkeypatch):
    monkeypatch.delitem(RULES[Record], "draft")
    with pytest.raises(KeyError, match="draft"):
        redact(Record(borrowed=(1,), draft="Words."), Policy("Why?", {1}))


def quoted(*documents):
    return "".join(f"<doc{pk}>" for pk in documents)


def seen(*documents):
    """For the words of someone who had read them."""
    return "".join(f"<read{pk}>" for pk in documents)


def passage(pk):
    return Passage(10 * pk, pk, *[quoted(pk)] * 4, url=quoted(pk), context=quoted(pk))


def citing(pk):
    return (Citation(10 * pk, quoted(pk)),)


def made_up(seed):
    """A version of Ann's question, which she and Ben have edited."""
    chance = random.Random(seed)

    def some(items, share=0.5):
        return [item for item in items if chance.random() < share]

    listed = some(DOCUMENTS, 0.8) or [1]
    kept, borrowed, found = some(listed) or listed[:1], some(DOCUMENTS, 0.1), some(listed, 0.15)
    asked = "<ann>" + quoted(*borrowed)
    read = [*kept, *borrowed, *found]
    filters = Filters(("<name>", "open"), ("<name>",))
    steps = [Subquery("q1", asked)]
    for pk in found:
        finding = Finding(quoted(pk), asked + quoted(*found), "corrected", 10 * pk, pk, quoted(pk), quoted(*found))
        steps.append(Subquery(f"q{pk + 1}", asked + seen(*listed), kind="node", found=finding))
    unedited = Unedited(Plan(asked, tuple(steps)).bare, filters, Style("long", "prose", "<ann>", "<ann>"), False)

    written = [Sentence(quoted(pk), "source", citing(pk), id=f"s{pk}") for pk in some(kept)]
    written += [Sentence("<ann>" + quoted(pk) + seen(*read), "model", citing(pk), id=f"m{pk}") for pk in some(kept)]
    written += some([Sentence("<ann>" + quoted(*kept, *borrowed) + seen(*read), "model", id="m0")])
    edits, sentences = [], list(written)

    def edit(make, **tied):
        author = chance.choice(["ann", "ben"])
        edits.append(AppliedEdit(f"e{len(edits)}", make(f"<{author}>"), f"by {author}", **tied))
        return edits[-1]

    if edited := chance.random() < 0.3:
        words = asked + seen(*listed)
        step = Subquery("q9", words, words)
        edit(lambda _: v.AddSubquery(text=words), subquery=step)
        edit(lambda _: v.RewriteSubquery(subquery="q9", text=words), subquery=step)
        edit(lambda _: v.AnswerSubquery(subquery="q9", text=words), subquery=step)
        steps.append(step)
    excluded = some(set(listed) - set(kept), 0.3)
    for pk in excluded:
        edit(lambda _, pk=pk: v.Exclude(passage=10 * pk), passage=passage(pk))
    for sentence in some(written, 0.3):
        sources = [citation.passage // 10 for citation in sentence.citations] or kept
        tied = {"sentence": sentence, "sources": tuple(map(passage, sources))}
        words = quoted(*sources) + seen(*read, *excluded)
        edit(lambda by, words=words: v.FlagSentence(sentence="s", reason=by + words), **tied)
        applied = edit(lambda by, words=words: v.RewriteSentence(sentence="s", text=by + words), **tied)
        sentences[sentences.index(sentence)] = Sentence(applied.edit.text, "user", edit=applied.id)
    served, verified = [], None
    for pk in some(kept, 0.2):  # an earlier fix, which someone else made
        words = quoted(pk) + seen(pk)
        served.append(AppliedFix("written", pk, quotes=(quoted(pk),), question=words, text=words, documents=(pk,)))
        verified = served[-1]
    for pk in some(kept, 0.2):
        edit(lambda _, pk=pk: v.Verify(passage=10 * pk, quote=quoted(pk)), passage=passage(pk))
        words = quoted(pk) + seen(pk)
        applied = edit(
            lambda by, pk=pk, words=words: v.WriteAnswer(text=by + words, passages=(10 * pk,), question=by + words),
            sources=(passage(pk),),
        )
        verified = AppliedFix("written", edit=applied.id, question=applied.edit.question, text=applied.edit.text)
    edit(lambda by: v.Restyle(language=by, instruction=by))
    edit(lambda _: v.Filter(sources=filters.sources, exclude_sources=filters.exclude_sources))

    given = "<ann>" + quoted(*read)
    searched = asked + quoted(*found)
    notice = Message("%(names)s", {"names": searched})
    hits = tuple(Hit(10 * pk, 1, {}, {}) for pk in listed)
    return Record(
        plan=Plan(asked, tuple(steps), edited=edited),
        evidence=tuple(Evidence(passage(pk), 1.0, pk in kept) for pk in listed),
        borrowed=tuple(borrowed),
        sentences=tuple(sentences),
        recalled=FeedbackBoosts(fixes=tuple(served)),
        verified=verified,
        draft=given,
        notices=(notice, Fallback("%(why)s", {"why": given}, cause=notice)),
        searches=tuple(Search(searched + step.text, filters, hits) for step in steps),
        prompt=Prompted(given, given + "".join(getattr(applied.edit, "reason", "") for applied in edits)),
        edits=tuple(edits),
        unedited=unedited,
        written=tuple(written),
        conflicts=(Conflict("name", tuple(Side(quoted(pk), citing(pk)) for pk in some(listed))),),
        trace={"text": given, "a field that no rule names": [{"text": given}]},
    )


def stored(record):
    data = RECORD.dump_python(record, mode="json")
    assert RECORD.validate_python(data) == record
    return json.dumps(data)


def tagged_fields(value):
    if isinstance(value, tuple):
        return set().union(*map(tagged_fields, value))
    fields = vars(value) if type(value) in RULES else {}
    own = {(type(value), name) for name, inner in fields.items() if "'<" in repr(inner)}
    return own.union(*map(tagged_fields, fields.values()))


def test_the_made_up_records_fill_every_field_that_can_hold_words():
    texts = {(kind, name) for kind in RULES for name, hint in fields_of(kind).items() if str in leaves(hint)}
    fixed = {(kind, name) for kind, names in FIXED.items() for name in names}
    assert texts - fixed - tagged_fields(tuple(map(made_up, SEEDS))) == set()


@pytest.mark.parametrize(
    ("policy", "hidden"),
    [
        (Policy("Why?", {2}), ["<doc2>"]),
        (Policy("Why?", {1, 3}), ["<doc1>", "<doc3>"]),
        (Policy("Why?", {2}, restricted=True), ["<doc2>", "<read2>"]),
        (Policy("Why?", source_names={"<name>"}), ["<name>"]),
        (Policy("…", user_versions={"by ann"}, user_style=True), ["<ann>"]),
        (Policy("Why?", user_versions={"by ben"}), ["<ben>"]),
    ],
)
def test_no_hidden_word_survives(policy, hidden):
    for seed in SEEDS:
        record = made_up(seed)
        before = stored(record)
        redacted = redact(record, policy)
        assert [word for word in hidden if word in stored(redacted)] == [], seed
        assert redacted.documents.isdisjoint(policy.documents)
        assert redact(redacted, policy) == redacted and stored(record) == before

        others = [item for item in record.evidence if item.passage.document not in policy.documents]
        assert [item for item in redacted.evidence if not item.deleted] == others
        quotes = {quoted(item.passage.document) for item in others}
        if redacted.verified == record.verified:  # a verified answer goes whole
            assert all(sentence in redacted.sentences for sentence in record.sentences if sentence.text in quotes)


def test_a_policy_that_names_nothing_in_a_record_changes_nothing():
    for record in map(made_up, SEEDS[:20]):
        assert redact(record, Policy("Why?", {99}, True, {"another name"}, notice=Message("Gone."))) == record


def test_a_restriction_that_comes_during_a_search_hides_but_erases_nothing(make_collection, django_user_model):
    collection = make_collection(OFFICES[:1], public=True)
    reader = django_user_model.objects.create_user("rita")
    run = actions.ask(actions.Asker(reader), collection, "When did the Oslo office open?")
    assert run.hidden == frozenset()
    restrict(collection, "oslo", Audience())
    execution.execute(run)
    assert "1998" not in json.dumps(run.record_data) and redaction.NOT_SHARED in run.record.notices
    assert "1998" in Run.objects.get().record.answer


def test_erasure_takes_a_style_out_of_the_follow_ups_that_kept_it(make_collection, ask, owner, django_user_model):
    collection, mia = make_collection(public=True), django_user_model.objects.create_user("mia")
    first = ask(collection, "Who?", style=Style(instruction="As Olive likes it"))
    own = replace(first.style, instruction="As Mia likes it")
    runs = [ask(collection, "Why?", user=mia, follows=first, style=style) for style in (None, own)]
    redaction.erase_user(owner)
    assert [Run.objects.get(pk=run.pk).style for run in runs] == [Style(), own]
