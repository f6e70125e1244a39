"""Sign-in, the admin site, rate limits and security headers."""

from whetstone.settings.base import whole

# For a minute. 0 leaves the default in search/limits.py.
WHETSTONE_RATE_LIMIT = whole("WHETSTONE_RATE_LIMIT", 0, range(10**9))
WHETSTONE_VISITOR_RATE_LIMIT = whole("WHETSTONE_VISITOR_RATE_LIMIT", 0, range(10**9))
