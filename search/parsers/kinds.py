"""The kinds of file that can be read, by their extensions."""

from pathlib import PurePosixPath

from search.core.containers import ARCHIVE_SUFFIXES, CONTAINER_SUFFIXES

IMAGE_SUFFIXES = frozenset({".bmp", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"})
CODE_SUFFIXES = frozenset(
    ".bash .c .cc .cfg .conf .cpp .cs .dart .ex .go .h .hpp .ini .java .js .jsx .kt .lua .mjs .php .pl .proto "
    ".ps1 .py .r .rb .rs .scala .sh .sql .swift .tf .toml .ts .tsx .vue".split()
)
DATA_SUFFIXES = frozenset({".json", ".xml", ".yaml", ".yml"})
# Each of these modules has a function `parse`. Those in TEXT_MODULES take text, and the others bytes.
MODULES = {
    ".adoc": "asciidoc",
    ".asciidoc": "asciidoc",
    ".csv": "csv",
    ".doc": "doc",
    ".docm": "docx",
    ".docx": "docx",
    ".eml": "mail",
    ".epub": "epub",
    ".htm": "html",
    ".html": "html",
    ".ipynb": "notebook",
    ".json": "structured.json",
    ".log": "plain",
    ".markdown": "markdown",
    ".md": "markdown",
    ".mdx": "mdx",
    ".msg": "mail",
    ".odp": "opendocument",
    ".ods": "spreadsheets.ods",
    ".odt": "opendocument",
    ".pdf": "pdf",
    ".ppt": "ppt",
    ".pptx": "pptx",
    ".rst": "rst",
    ".rtf": "rtf",
    ".text": "plain",
    ".tsv": "csv",
    ".txt": "plain",
    ".xhtml": "html",
    ".xls": "spreadsheets.xls",
    ".xlsm": "spreadsheets.xlsx",
    ".xlsx": "spreadsheets.xlsx",
    ".xml": "structured.xml",
    ".yaml": "structured.yaml",
    ".yml": "structured.yaml",
    **dict.fromkeys(CODE_SUFFIXES, "source_code"),
    **dict.fromkeys(IMAGE_SUFFIXES, "image"),
}
TEXT_MODULES = frozenset(
    "asciidoc csv html markdown mdx notebook plain rst source_code structured.json structured.yaml".split()
)
SUFFIXES = frozenset({*MODULES, *ARCHIVE_SUFFIXES, ".jsonl"})
SUGGESTED_KINDS = ".docx, .xlsx, .pptx, .pdf, .html, .md, .txt"  # to someone whose file is of no known kind
_HIDDEN = (".", "~$")  # how the names of hidden files, and of Office's lock files, begin
_NOT_WRITTEN = frozenset(
    {"__MACOSX", "__pycache__", "node_modules", "package-lock.json", "pnpm-lock.yaml", "site-packages"}
)


def folder_suffixes(*, images: bool, documents_only: bool = False) -> frozenset[str]:
    """The kinds of file that are read from a folder or a repository."""
    suffixes = SUFFIXES if images else SUFFIXES - IMAGE_SUFFIXES
    if documents_only:
        return suffixes - CODE_SUFFIXES - DATA_SUFFIXES - CONTAINER_SUFFIXES - {".ipynb"}
    return suffixes


def suffix_of(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def is_hidden(name: str) -> bool:
    """Whether a file or folder is passed over among others: it is hidden, or a program's own."""
    return name.startswith(_HIDDEN) or name in _NOT_WRITTEN


def is_document(name: str) -> bool:
    """Whether a file inside another is read. JSON Lines is not, since it could name any document of a collection."""
    return suffix_of(name) in SUFFIXES - {".jsonl"}
