"""A table's row as text that carries its header: `City: Oslo; Staff: 55`."""

MAX_LABEL_CHARS = 100


def cells(row: str) -> dict[str, str]:
    """Its cells by label. What follows a semicolon without a new label goes on in the same cell, or under ""."""
    found: dict[str, list[str]] = {}
    current = ""
    for piece in row.split("; "):
        label, _colon, value = piece.partition(": ")
        if label and value and len(label) <= MAX_LABEL_CHARS and label not in found:
            current = label
            found[current] = [value]
        else:
            found.setdefault(current, []).append(piece)
    return {label: "; ".join(pieces) for label, pieces in found.items()}
