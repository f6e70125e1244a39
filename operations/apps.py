from django.apps import AppConfig


class OperationsConfig(AppConfig):
    name = "operations"

    def ready(self) -> None:
        from operations import hooks, tombstones

        hooks.connect()
        tombstones.connect()
