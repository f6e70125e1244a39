import datetime
import subprocess
import sys

import pytest

from search.core.blocks import Block, Parsed
from search.messages import Problem
from search.parsers import limits, parse_file, sandbox
from tests.search.parsers.builders import make_pdf


def replace_parser(monkeypatch, statement):
    """Run the real child with a parser that does this instead."""
    script = f"""
import os, runpy, time
from search.parsers import plain
def parse(data): {statement}
plain.parse = parse
runpy.run_module("search.parsers.child", run_name="__main__")
"""
    monkeypatch.setattr(sandbox, "COMMAND", [sys.executable, "-c", script])


def test_a_result_crosses_whole():
    assert parse_file("dir/A.PDF", make_pdf("Café.", title="Menu")) == Parsed(
        [Block("text", "Café.", page=1)], "Menu", datetime.date(2000, 1, 1)
    )


def test_a_problem_crosses_with_its_template():
    with pytest.raises(Problem) as raised:
        parse_file("a.csv", b'a,b\n"c')
    assert "%(line)s" in raised.value.message.template
    assert raised.value.message.values == {"line": 2}


@pytest.mark.parametrize(("name", "data", "cause"), [("a.exe", b"x", "type"), ("a.txt", b" \n", "no text")])
def test_there_is_no_empty_success(name, data, cause):
    with pytest.raises(Problem, match=cause):
        parse_file(name, data)


def test_a_large_file_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", limits.MB)
    with pytest.raises(Problem, match="limit of 1 MB"):
        parse_file("a.txt", bytes(limits.MB + 1))


def test_a_hang_is_ended(monkeypatch):
    replace_parser(monkeypatch, "time.sleep(600)")
    monkeypatch.setattr(limits, "MAX_SECONDS", 1)
    with pytest.raises(Problem, match="1 seconds"):
        parse_file("a.txt", b"x")


def test_a_crash_is_reported(monkeypatch):
    replace_parser(monkeypatch, "os.abort()")
    with pytest.raises(Problem, match="crashed"):
        parse_file("a.txt", b"x")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux refuses the allocation itself")
def test_memory_is_limited(monkeypatch):
    replace_parser(monkeypatch, "bytes(3 * 1024**3)")
    with pytest.raises(Problem, match="2048 MB of memory"):
        parse_file("a.txt", b"x")


def test_a_child_whose_parent_is_gone_ends():
    command = [*sandbox.COMMAND, "a.txt", "", "-1", str(limits.MAX_MEMORY_BYTES)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, env=sandbox._environment()) as child:
        assert child.wait(60) == 1


def test_importing_the_package_loads_no_heavy_library():
    script = (
        "import sys, search.parsers; sys.exit(bool({'django', 'lxml', 'pypdfium2', 'openpyxl'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script], env=sandbox._environment(), check=False).returncode == 0
