"""Reading what a benchmark prints."""


def table(output):
    """The cells of each Markdown row, by its first."""
    rows = ([cell.strip() for cell in line.strip("|").split("|")] for line in output.splitlines() if line[:2] == "| ")
    return {name: cells for name, *cells in rows}


def claims(output, verdict):
    """Those that `Checks` has marked `ok` or `FAIL`."""
    return [line[5:].partition(": ")[0] for line in output.splitlines() if line[:5].strip() == verdict]
