from feedback.models.cases import Case
from feedback.models.events import Actor, Event, Signal
from feedback.models.memory import Memory, Proxy, Reading, Remedy, Topic, Vote
from feedback.models.releases import Draft, Flywheel, Guard, Nudge, Release, Training

__all__ = [
    "Actor",
    "Case",
    "Draft",
    "Event",
    "Flywheel",
    "Guard",
    "Memory",
    "Nudge",
    "Proxy",
    "Reading",
    "Release",
    "Remedy",
    "Signal",
    "Topic",
    "Training",
    "Vote",
]
