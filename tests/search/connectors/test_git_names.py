"""Path patterns, and links to files."""

import random

import pytest

from search.connectors.git import forges
from search.connectors.git.patterns import Patterns
from search.connectors.git.repository import Head
from tests.search.connectors.repositories import Repo

PATHS = ["a.md", "b.txt", "docs/a.md", "docs/old/c.md", "src/docs/d.md", "文档/说明.md"]


@pytest.mark.parametrize(
    ("patterns", "chosen"),
    [
        ([], PATHS),
        (["/docs"], ["docs/a.md", "docs/old/c.md"]),
        (["./docs/*.md", "文档"], ["docs/a.md", "文档/说明.md"]),
        (["docs/", "!old"], ["docs/a.md", "src/docs/d.md"]),
        (["!*.md"], ["b.txt"]),
        (["!*.md", "docs/old"], ["b.txt", "docs/old/c.md"]),
        (["[", "!"], []),
    ],
)
def test_patterns(patterns, chosen):
    assert [path for path in PATHS if path in Patterns(patterns)] == chosen


def test_a_pattern_matches_what_git_would_ignore(tmp_path):
    repo, draw = Repo(tmp_path / "repo"), random.Random(0)
    paths = sorted({"/".join([*draw.choices(["a", "b", "ab"], k=draw.randrange(4)), "a.md"]) for _ in range(80)})
    for _ in range(60):
        segments = draw.choices(["a", "b", "*", "**", "a*", "?", "*.md", "[ab]"], k=draw.randint(1, 3))
        pattern = draw.choice(["", "/"]) + "/".join(segments) + draw.choice(["", "/"])
        (repo.root / ".gitignore").write_text(f"{pattern}\n/always")
        ignored = repo.git("check-ignore", *paths, "always").decode().split()[:-1]
        assert [path for path in paths if path in Patterns([pattern])] == ignored, pattern


def test_many_wildcards_do_not_backtrack():
    assert "a" * 200 not in Patterns(["*a" * 50 + "b"]) and "a/" * 200 not in Patterns(["**/a/" * 30 + "b"])


@pytest.mark.parametrize(
    ("location", "url"),
    [
        ("https://github.com/t/r.git", "https://github.com/t/r/blob/v/2/d/a%20%26%23.md"),
        ("https://gitlab.example.com/t/sub/r", "https://gitlab.example.com/t/sub/r/-/blob/v/2/d/a%20%26%23.md"),
        ("https://codeberg.org/t/r.git", "https://codeberg.org/t/r/src/branch/v/2/d/a%20%26%23.md"),
        ("https://bitbucket.org/t/r.git", "https://bitbucket.org/t/r/src/c0ffee/d/a%20%26%23.md"),
        ("https://g.test/scm/t/r.git", "https://g.test/projects/T/repos/r/browse/d/a%20%26%23.md?at=refs/heads/v/2"),
        ("https://dev.azure.com/t/_git/r", "https://dev.azure.com/t/_git/r?path=/d/a%20%26%23.md&version=GBv%2F2"),
        ("https://git.example.com/github/r.git", ""),
    ],
)
def test_links(location, url):
    assert forges.file_url(forges.recognise(location), location, Head("v/2", "c0ffee"), b"d/a &#.md") == url
