from search.models.collections import Collection, Invitation, Membership, Role
from search.models.documents import Document, Job
from search.models.indexes import Index, Passage
from search.models.language_model import LanguageModel
from search.models.receipts import Receipt
from search.models.runs import Run

__all__ = [
    "Collection",
    "Document",
    "Index",
    "Invitation",
    "Job",
    "LanguageModel",
    "Membership",
    "Passage",
    "Receipt",
    "Role",
    "Run",
]
