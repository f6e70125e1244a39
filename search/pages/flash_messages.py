"""Tell the person how their action went."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest

from search.rates import Busy


@contextmanager
def flashing(request: HttpRequest, success: str = "") -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        messages.error(request, error.messages[0])
    except Busy as busy:
        messages.error(request, str(busy))
    else:
        messages.success(request, success)
