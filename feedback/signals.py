"""What `feedback` tells the apps that learn from it, inside the change's transaction."""

from django.dispatch import Signal

given = Signal()  # run: its asker has edited it or left a weak signal on it
erased = Signal()  # events, which are about to go
