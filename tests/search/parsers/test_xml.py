import pytest

from search.messages import Problem
from search.parsers.formats import parse
from tests.search.parsers.builders import read, texts

DOCBOOK = """<article xmlns="http://docbook.org/ns/docbook"><info><title>Telescope</title></info>
<section xml:id="care"><title>Care</title>
<para>Ask <orgname>Acme</orgname> for 10<superscript>6</superscript> wipes at 40<footnote>
  <para>With tax</para>
</footnote>. See <xref linkend="care"/>.<remark>Secret</remark></para>
<orderedlist><listitem><para>Open</para></listitem></orderedlist>
<programlisting>wipe  --all</programlisting>
<table><title>Prices</title><tgroup cols="2"><thead><row><entry>Part</entry><entry>Price</entry></row></thead>
<tbody><row><entry morerows="1">Lens</entry><entry>12</entry></row><row><entry>14</entry></row></tbody></tgroup></table>
</section></article>"""


def test_repeated_elements_are_records():
    source = """<shop xmlns="urn:shop"><!-- Secret --><city>Oslo</city>
    <item id="a"><name>Sextant</name><price currency="EUR">040</price></item>
    <item id="b"><name><![CDATA[Lens <b>]]></name></item></shop>"""
    assert read("a.xml", source) == [
        ("row", "shop.city: Oslo"),
        ("row", "shop.item; id: a; name: Sextant; price: 040 (currency: EUR)"),
        ("row", "shop.item; id: b; name: Lens <b>"),
    ]


@pytest.mark.parametrize(
    ("content", "shown"),
    [
        ("10<sup>6</sup> cells", "10⁶ cells"),
        ("For <del>30</del>60 days", "For 60 days"),
        ("From <low>30</low><high>60</high>", "From 30 60"),
        ("<b>Un</b>done", "Undone"),
    ],
)
def test_mixed_content_keeps_its_figures(content, shown):
    assert texts("a.xml", f"<note>{content}</note>") == [f"note: {shown}"]


@pytest.mark.parametrize(
    ("encoding", "text"), [("ISO-8859-1", "Köln"), ("UTF-16", "Łódź"), ("GBK", "仓库"), ("windows-1251", "Москва")]
)
def test_a_declared_encoding_is_read(encoding, text):
    source = f'<?xml version="1.0" encoding="{encoding}"?>\r\n<city>{text}</city>'
    assert texts("a.xml", source.encode(encoding)) == [f"city: {text}"]


def test_docbook_is_a_document():
    assert parse("a.xml", DOCBOOK.encode()).title == "Telescope"
    assert read("a.xml", DOCBOOK)[1:] == [
        ("heading", "Care"),
        ("text", "Ask Acme for 10⁶ wipes at 40 (With tax). See Care."),
        ("item", "1. Open"),
        ("code", "wipe  --all"),
        ("text", "Prices"),
        ("row", "Part: Lens; Price: 12"),
        ("row", "Part: Lens; Price: 14"),
    ]


def test_dita_is_a_document():
    source = """<!DOCTYPE task PUBLIC "-//OASIS//DTD DITA Task//EN" "task.dtd"><task><title>Wiping</title><taskbody>
    <steps><step><cmd>Press&nbsp;<uicontrol>Go</uicontrol>.</cmd></step></steps></taskbody></task>"""
    assert read("a.xml", source) == [("heading", "Wiping"), ("item", "1. Press Go.")]


def test_xhtml_is_a_web_page():
    source = '<html xmlns="http://www.w3.org/1999/xhtml"><body><p>Shown</p><p hidden="">Secret</p></body></html>'
    assert read("a.xml", source) == [("text", "Shown")]


def test_other_files_are_listed_and_not_opened(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.txt").write_text("Secret")
    source = b"""<!DOCTYPE a [<!ENTITY firm "Acme &amp; Co"><!ENTITY other SYSTEM "other.txt">]>
    <a xmlns:x="http://www.w3.org/2001/XInclude">&firm; &other;<x:include href="part.xml"/></a>"""
    parsed = parse("a.xml", source)
    assert [block.text for block in parsed.blocks] == ["a: Acme & Co"]
    assert [message.values for message in parsed.unread] == [{"names": "other.txt, part.xml"}]


ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("<a>\n<b></a>", "not valid XML at line 2"),
        ("<a><b>1</b>", "truncated"),
        ("<a>" * 220 + "1" + "</a>" * 220, "200 levels"),
        ("<a>" * 100_000, "200 levels"),
        (f'<!DOCTYPE a [<!ENTITY e0 "ha">{ENTITIES}]><a>&e12;</a>', "too many elements"),
        ('<?mso-application progid="Excel.Sheet"?><Workbook/>', "Save it as one of"),
    ],
    ids=["syntax", "cut", "deep", "very deep", "entities", "office"],
)
def test_a_bad_file_is_explained(source, message):
    with pytest.raises(Problem, match=message):
        parse("a.xml", source.encode())
