"""Broker status: its queue length and its eviction policy."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from kombu import Connection
from kombu.exceptions import KombuError
from redis import RedisError, ResponseError

from search.messages import Problem
from whetstone.runtime.console import first_line


def queue_length() -> int:
    """How many messages no worker has taken. Raises Problem if the broker does not answer."""
    with _channel() as channel:
        return int(channel.queue_declare(settings.CELERY_TASK_DEFAULT_QUEUE).message_count)


def eviction_policy() -> str:
    """Blank if the server does not say, as some hosted ones do not."""
    with _channel() as channel:
        try:
            return str(channel.client.info("memory").get("maxmemory_policy", ""))
        except ResponseError:
            return ""


@contextmanager
def _channel() -> Iterator[Any]:
    try:
        broker = Connection(settings.CELERY_BROKER_URL, transport_options=settings.CELERY_BROKER_TRANSPORT_OPTIONS)
    except ValueError:
        # Its message may quote a part of the password.
        raise Problem("WHETSTONE_BROKER_URL cannot be read. Percent-encode any punctuation in its password.") from None
    try:
        with broker:
            broker.ensure_connection(max_retries=0)
            yield broker.default_channel
    except (KombuError, RedisError, OSError, TypeError, ValueError) as error:
        raise Problem(
            "Cannot reach the broker (%(cause)s). Check WHETSTONE_BROKER_URL, or unset it to use the embedded broker.",
            cause=first_line(error),
        ) from error
