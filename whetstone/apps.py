from django.apps import AppConfig


class WhetstoneConfig(AppConfig):
    name = "whetstone"

    def ready(self) -> None:
        from search import signals
        from whetstone.llama import installing

        signals.embedded_model_wanted.connect(installing.start_unless_replaced)
        signals.language_model_changed.connect(installing.free_unless_under_way)
