from feedback.models.cases import Case
from feedback.models.events import Actor, Event, Signal
from feedback.models.memory import Memory, Remedy, Topic, Vote

__all__ = ["Actor", "Case", "Event", "Memory", "Remedy", "Signal", "Topic", "Vote"]
