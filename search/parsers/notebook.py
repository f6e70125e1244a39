"""Jupyter notebooks: prose, code and the text of saved outputs. Nothing is run."""

import json
from typing import Any

from search.core.blocks import Block, Parsed
from search.messages import Message
from search.messages import gettext_noop as _
from search.parsers import limits, markdown
from search.parsers.markup import element_blocks, read_html
from search.parsers.markup.unread import count_struck, struck_out, unread_includes
from search.parsers.structured.json import check_elements, decoding_problem
from search.parsers.titles import page_title
from search.text.strings import clean


def parse(text: str) -> Parsed:
    check_elements(text)
    try:
        notebook = json.loads(text)
    except json.JSONDecodeError as error:
        raise decoding_problem(error) from None
    reader = _Reader()
    for sheet in notebook.get("worksheets", [notebook]):  # which notebooks have up to version 3
        for cell in sheet["cells"]:
            reader.read_cell(cell)
    unread = struck_out(reader.struck) + unread_includes(reader.included)
    if reader.pictures:
        unread += (Message(_("Pictures among the outputs that were not read: %(count)s."), {"count": reader.pictures}),)
    return Parsed(reader.blocks, page_title(notebook.get("metadata", {}).get("title"), reader.blocks), unread=unread)


class _Reader:
    def __init__(self) -> None:
        self.markdown = markdown.dialect()
        self.blocks: list[Block] = []
        self.included: list[str] = []
        self.length = self.pictures = self.struck = 0

    def read_cell(self, cell: dict[str, Any]) -> None:
        """Less what its tags remove from the published page."""
        tags = {tag.replace("_", "-") for tag in cell.get("metadata", {}).get("tags", ())}
        if "remove-cell" in tags:
            return
        if "remove-input" not in tags:
            source = self._text(cell.get("source", cell.get("input", "")))
            if cell["cell_type"] == "markdown":
                self._read_markdown(source)
            elif cell["cell_type"] == "heading":
                self.blocks.append(Block("heading", source, int(cell.get("level", 1))))
            else:
                self.blocks.append(Block("code", source))
        if "remove-output" not in tags:
            for output in cell.get("outputs", ()):
                self._read_output(output, output.get("data", {}))

    def _read_output(self, output: dict[str, Any], data: dict[str, Any]) -> None:
        if "text/markdown" in data:
            self._read_markdown(self._text(data["text/markdown"]))
        elif "text/html" in data and (blocks := element_blocks(read_html(_joined(data["text/html"])))):
            self._text([block.text for block in blocks])
            self.blocks.extend(blocks)
        elif any(kind.startswith("image/") for kind in data) or "png" in output:
            self.pictures += 1
        elif "ename" in output:
            self.blocks.append(Block("code", self._text(f"{output['ename']}: {output.get('evalue', '')}")))
        else:
            lines = _joined(data.get("text/plain", output.get("text", ""))).split("\n")
            # A progress bar writes over its own line.
            shown = "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines)
            self.blocks.append(Block("code", self._text(shown)))

    def _read_markdown(self, text: str) -> None:
        root = markdown.render(text, self.markdown, {"fields": {}, "included": self.included})
        self.struck += count_struck(root)
        self.blocks.extend(element_blocks(root))

    def _text(self, lines: str | list[str]) -> str:
        """Counted towards the limit on text."""
        text = _joined(lines)
        self.length += len(text)
        limits.check_text_length(self.length)
        return clean(text)


def _joined(lines: str | list[str]) -> str:
    return lines if isinstance(lines, str) else "".join(lines)
