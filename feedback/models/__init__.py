from feedback.models.cases import Case
from feedback.models.events import Actor, Event, Signal
from feedback.models.fixes import Fix, FixSource, Wording
from feedback.models.glossary import DismissedProposal, GlossaryEntry
from feedback.models.inbox import InboxEntry, InboxItem, InboxSettlement
from feedback.models.ledger import Account, Entry, Purchase, Thanks, Transfer
from feedback.models.memory import AgentWeight, Correction, LoggedQuery, Memory, Vote
from feedback.models.releases import Nudge, Release, TeamAssignment, Training, TrainingConfig
from feedback.models.store import (
    Complaint,
    Exposure,
    HiddenReview,
    Install,
    PatternKey,
    PatternVector,
    PendingWording,
    RemovalNotice,
    Review,
    Shop,
    Template,
    Use,
    Version,
)

__all__ = [
    "Account",
    "Actor",
    "AgentWeight",
    "Case",
    "Complaint",
    "Correction",
    "DismissedProposal",
    "Entry",
    "Event",
    "Exposure",
    "Fix",
    "FixSource",
    "GlossaryEntry",
    "HiddenReview",
    "InboxEntry",
    "InboxItem",
    "InboxSettlement",
    "Install",
    "LoggedQuery",
    "Memory",
    "Nudge",
    "PatternKey",
    "PatternVector",
    "PendingWording",
    "Purchase",
    "Release",
    "RemovalNotice",
    "Review",
    "Shop",
    "Signal",
    "TeamAssignment",
    "Template",
    "Thanks",
    "Training",
    "TrainingConfig",
    "Transfer",
    "Use",
    "Version",
    "Vote",
    "Wording",
]
