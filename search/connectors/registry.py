from search.connectors import crawling, folders
from search.connectors.git import connector as git
from search.connectors.protocol import Connector

CONNECTORS: list[Connector] = [git, crawling, folders]  # the first that accepts a location has it


def by_kind(kind: str) -> Connector:
    return {connector.KIND: connector for connector in CONNECTORS}[kind]


def for_location(location: str) -> Connector | None:
    return next((connector for connector in CONNECTORS if connector.accepts(location)), None)
