from search.connectors import crawling, folders
from search.connectors.protocol import Connector

CONNECTORS: list[Connector] = [crawling, folders]


def by_kind(kind: str) -> Connector:
    return {connector.KIND: connector for connector in CONNECTORS}[kind]


def for_location(location: str) -> Connector | None:
    return next((connector for connector in CONNECTORS if connector.accepts(location)), None)
