"""The only code that trains with torch. `training.tuning` runs it as a process of its own."""
