"""The nightly job: examples from the log, the parts trained on them, and the gate that judges the result."""
