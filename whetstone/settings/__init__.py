"""Django settings, read from the environment. docs/settings.md lists the variables.

Importing them writes nothing and starts nothing. Each module after `base` adds one subject's settings to it.
"""

# ruff: noqa: F403, I001

from whetstone.settings.base import *
from whetstone.settings.capacity import *
from whetstone.settings.people import *
from whetstone.settings.sources import *
from whetstone.settings.integrations import *
from whetstone.settings.operations import *
