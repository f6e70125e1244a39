"""The only code that trains with torch. `training.tuning` runs it as a process of its own."""

import atexit
import gc

atexit.register(gc.freeze)  # freeing torch's modules one by one takes more than a second
