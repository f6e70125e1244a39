"""The head of the .po file says how to refresh it."""

import ast
import gettext
import re

import pytest
from babel.messages.pofile import read_po
from django.conf import settings
from django.utils.translation import templatize

ROOT = settings.ASSETS
CATALOGUE = ROOT / "locale/zh_Hans/LC_MESSAGES/django.po"
MARKERS = {"_", "gettext", "gettext_lazy", "gettext_noop", "ngettext", "ngettext_lazy"}
# What `templatize` leaves of a marked string.
TEMPLATE_CALL = re.compile(r"""(?:gettext|_)\(u?('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")""")


def marked_strings():
    for folder in (ROOT / "templates", *(path.parent for path in ROOT.glob("*/__init__.py"))):
        for path in folder.rglob("*.html"):
            yield from map(ast.literal_eval, TEMPLATE_CALL.findall(templatize(path.read_text("utf-8"))))
        for path in folder.rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_bytes())):
                match node:
                    case ast.Call(ast.Name(name), [ast.Constant(str(text)), *_]) if name in MARKERS:
                        yield text


@pytest.fixture(scope="module")
def translations():
    with CATALOGUE.open("rb") as file:
        messages = [message for message in read_po(file) if message.id and not message.fuzzy]
    plural = {message.id[0]: message.string[0] for message in messages if message.pluralizable}
    return plural | {message.id: message.string for message in messages if not message.pluralizable}


def test_every_marked_string_is_translated(translations):
    marked = set(marked_strings())
    assert {"Type a question.", "Ask a follow-up", "%(n)s document"} <= marked
    assert sorted(text for text in marked if not translations.get(text)) == []


def test_translations_keep_their_fields(translations):
    fields = re.compile(r"%\(\w+\)s|</?\w+>").findall
    assert [text for text, chinese in translations.items() if sorted(fields(text)) != sorted(fields(chinese))] == []


def test_the_compiled_catalogue_is_current(translations):
    with CATALOGUE.with_suffix(".mo").open("rb") as file:
        compiled = gettext.GNUTranslations(file)
    assert [text for text, chinese in translations.items() if compiled.gettext(text) != chinese] == []
