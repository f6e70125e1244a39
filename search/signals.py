"""What `search` tells the apps above it. Those about documents are sent inside the change's transaction."""

from django.dispatch import Signal

embedded_model_wanted = Signal()  # name: before each call of it. A receiver starts its server, or raises Problem
language_model_changed = Signal()  # by an operator, on the settings page
run_ended = Signal()  # run, done or failed
runs_deleted = Signal()  # collection_id; and redacted_families, if follow-ups have lost the question as their context
documents_sent = Signal()  # collection_id, sources: by a person
documents_deleted = (
    Signal()
)  # collection_id, ids, restricted (those of them), redacted_families (of runs that listed one)
passages_replaced = Signal()  # collection_id: a document has changed, left or come back, or a new index is live
