from feedback.models.cases import Case
from feedback.models.events import Actor, Event, Signal
from feedback.models.ledger import Account, Entry, Purchase, Transfer
from feedback.models.memory import Memory, Proxy, Reading, Remedy, Topic, Vote
from feedback.models.releases import Draft, Flywheel, Guard, Nudge, Release, Training
from feedback.models.store import Complaint, Cue, Exposure, Install, Review, Shop, Template, Use, Version

__all__ = [
    "Account",
    "Actor",
    "Case",
    "Complaint",
    "Cue",
    "Draft",
    "Entry",
    "Event",
    "Exposure",
    "Flywheel",
    "Guard",
    "Install",
    "Memory",
    "Nudge",
    "Proxy",
    "Purchase",
    "Reading",
    "Release",
    "Remedy",
    "Review",
    "Shop",
    "Signal",
    "Template",
    "Topic",
    "Training",
    "Transfer",
    "Use",
    "Version",
    "Vote",
]
