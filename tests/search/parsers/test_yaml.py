import json

import pytest
import yaml
from hypothesis import given

from search.messages import Problem
from search.parsers.formats import parse
from tests.search.parsers.builders import read, texts
from tests.search.parsers.test_json import VALUES


@pytest.mark.parametrize("value", ["1.10", "010", "no", "1e3", "12:30", "2024-03-05", "http://a/#b", "!Ref Bucket"])
def test_a_value_stays_as_it_is_typed(value):
    assert read("a.yaml", f"rose:\n  key: {value}") == [("row", f"rose.key: {value}")]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_comments_stay_with_what_they_explain(newline):
    source = "# Café 花园 🌹\nminutes: 12 # a day\ndays:\n- 1 # Monday\n- 3\ntext: |\n  a # b\n# The end\n"
    assert texts("a.yml", source.replace("\n", newline)) == [
        "# Café 花园 🌹",
        "minutes: 12 # a day",
        "days: 1 # Monday | 3",
        "text: a # b",
        "# The end",
    ]


def test_a_comment_is_no_part_of_the_title():
    assert parse("a.yaml", b'title: "Bed #5" # checked').title == "Bed #5"


def test_a_mapping_overrules_what_it_merges():
    source = "base: &base {minutes: 12, zone: 1}\nrose:\n  <<: *base\n  zone: 2"
    assert texts("a.yaml", source)[2:] == ["rose.zone: 2", "rose.minutes: 12"]


def test_each_document_is_a_record():
    source = "kind: Pod\nmetadata: {name: web}\nports: [{port: 80}]\n---\n---\nkind: Job"
    assert texts("a.yaml", source) == ["kind: Pod; metadata.name: web", "[web].ports; port: 80", "kind: Job"]


@pytest.mark.parametrize("source", ["name: {{ .Values.name }}", "{{- if .on }}\nname: web\n{{- end }}"])
def test_a_template_is_read_as_code(source):
    assert read("a.yaml", source) == [("code", source)]


def test_a_tag_constructs_nothing(tmp_path):
    assert texts("a.yaml", f"a: !!python/object/apply:os.mkdir [{tmp_path}/made]") == [f"a: {tmp_path}/made"]
    assert not (tmp_path / "made").exists()


def test_an_alias_of_itself_is_not_followed():
    assert texts("a.yaml", "a: &a [1, *a]") == ["a: 1, *a"]


@given(VALUES)
def test_it_reads_like_the_same_json(value):
    assert read("a.yaml", yaml.safe_dump(value, sort_keys=False)) == read("a.json", json.dumps(value))


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("a: 1\nb: c: d", "not valid YAML at line 2"),
        ("---\n", "no text"),
        ("[" * 100_000, "200 levels"),
        ("a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(30)), "too many elements"),
        ("a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(300)), "200 levels"),
    ],
    ids=["syntax", "empty", "deep", "aliases that multiply", "aliases that nest"],
)
def test_a_bad_file_is_explained(source, message):
    with pytest.raises(Problem, match=message):
        parse("a.yaml", source.encode())
