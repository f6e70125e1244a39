from search.models.collections import Collection, Consent, GroupMembership, Invitation, Membership, Role
from search.models.documents import Document, Fingerprint, Job, PassageAlias
from search.models.generation_jobs import GenerationJob
from search.models.indexes import Index, Passage
from search.models.language_model import LanguageModel
from search.models.receipts import Receipt
from search.models.restrictions import Restriction
from search.models.runs import Run
from search.models.table_stamps import TableStamp
from search.models.tallies import Tally

__all__ = [
    "Collection",
    "Consent",
    "Document",
    "Fingerprint",
    "GenerationJob",
    "GroupMembership",
    "Index",
    "Invitation",
    "Job",
    "LanguageModel",
    "Membership",
    "Passage",
    "PassageAlias",
    "Receipt",
    "Restriction",
    "Role",
    "Run",
    "TableStamp",
    "Tally",
]
