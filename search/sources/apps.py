from django.apps import AppConfig

from search import signals


class SourcesConfig(AppConfig):
    name = "search.sources"

    def ready(self) -> None:
        from search.sources import mirror
        from search.sources.web import results

        signals.run_ended.connect(results.note_feedback)
        signals.documents_sent.connect(mirror.overwritten)
