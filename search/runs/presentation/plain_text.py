"""An answer without markup, for the clipboard and the terminal."""

from collections.abc import Callable, Iterator

from search.models import Run
from search.runs.presentation import outline, remarks
from search.runs.presentation.outline import Block, Line, Statement

Marks = Callable[[Statement], str]  # what follows a statement, with any space before it


def plain_text(run: Run, marks: Marks) -> str:
    paragraphs = [remarks.credit(run), remarks.hedge(run), remarks.missing_words(run), remarks.row_count(run)]
    sections = outline.sections(run.record)
    for at, section in enumerate(sections):
        if not section.continues:
            paragraphs.append(section.title)
        elif not sections[at - 1].excerpt:
            paragraphs.append(remarks.in_context(run))
        paragraphs += ("\n".join(_lines(block, marks)) for block in section.blocks)
    return "\n\n".join(filter(None, paragraphs))


def _lines(block: Block, marks: Marks) -> Iterator[str]:
    for line in block.lines:
        if block.form == "code" or _is_written_code(line):  # a mark on its last line would be pasted with it
            yield line.text
            yield "".join(map(marks, line.statements)).strip()
        elif block.form == "flow":
            yield (line.statements[0].sentence.gap + _marked(line, marks)).strip()
        elif block.form == "list":
            yield ("- " if line.number is None else f"{line.number}. ") + _marked(line, marks)
        else:
            yield _marked(line, marks)


def _is_written_code(line: Line) -> bool:
    return line.statements[-1].sentence.whole_answer and line.text.endswith(("```", "~~~"))


def _marked(line: Line, marks: Marks) -> str:
    return "".join(
        (said.sentence.gap if at else "") + said.sentence.text + marks(said) for at, said in enumerate(line.statements)
    )
