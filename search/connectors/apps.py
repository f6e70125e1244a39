from django.apps import AppConfig

from search import signals


class ConnectorsConfig(AppConfig):
    name = "search.connectors"
    label = "sources"  # which its tables are named after

    def ready(self) -> None:
        from search.connectors import sync_documents
        from search.connectors.web import results

        signals.run_ended.connect(results.note_feedback)
        signals.documents_sent.connect(sync_documents.mark_overwritten)
