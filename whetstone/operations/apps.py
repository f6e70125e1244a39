from django.apps import AppConfig


class OperationsConfig(AppConfig):
    name = "whetstone.operations"

    def ready(self) -> None:
        from whetstone.operations import hooks, tombstones

        hooks.connect()
        tombstones.connect()
