"""Sign-in, the admin site, rate limits and security headers."""

from search.messages import Problem
from whetstone.runtime import addresses
from whetstone.settings.base import MIDDLEWARE, WHETSTONE_URL, text, whole

# For a minute. 0 leaves the default in search/limits.py.
WHETSTONE_RATE_LIMIT = whole("WHETSTONE_RATE_LIMIT", 0, range(10**9))
WHETSTONE_VISITOR_RATE_LIMIT = whole("WHETSTONE_VISITOR_RATE_LIMIT", 0, range(10**9))

WHETSTONE_OIDC_ISSUER = text("WHETSTONE_OIDC_ISSUER").rstrip("/")
WHETSTONE_OIDC_CLIENT_ID = text("WHETSTONE_OIDC_CLIENT_ID")
WHETSTONE_OIDC_CLIENT_SECRET = text("WHETSTONE_OIDC_CLIENT_SECRET")
WHETSTONE_OIDC_NAME = text("WHETSTONE_OIDC_NAME")
WHETSTONE_OIDC_SCOPES = text("WHETSTONE_OIDC_SCOPES", "openid profile email")
WHETSTONE_OIDC_GROUPS_CLAIM = text("WHETSTONE_OIDC_GROUPS_CLAIM", "groups")
WHETSTONE_OIDC_REQUIRED_GROUP = text("WHETSTONE_OIDC_REQUIRED_GROUP")
WHETSTONE_OIDC_ACCESS_DAYS = whole("WHETSTONE_OIDC_ACCESS_DAYS", 14, range(1, 366))
WHETSTONE_OIDC_AUTH_METHOD = text("WHETSTONE_OIDC_AUTH_METHOD")
if WHETSTONE_OIDC_AUTH_METHOD not in ("", "client_secret_basic", "client_secret_post"):
    raise Problem("WHETSTONE_OIDC_AUTH_METHOD must be client_secret_basic or client_secret_post.")
# Microsoft Graph in each of Entra's clouds. Another provider's access tokens must not go there.
_GRAPHS = {
    "https://login.microsoftonline.com/": "https://graph.microsoft.com",
    "https://login.microsoftonline.us/": "https://graph.microsoft.us",
    "https://login.partner.microsoftonline.cn/": "https://microsoftgraph.chinacloudapi.cn",
}
_graph = next((graph for cloud, graph in _GRAPHS.items() if WHETSTONE_OIDC_ISSUER.startswith(cloud)), "")
WHETSTONE_OIDC_GRAPH_URL = text("WHETSTONE_OIDC_GRAPH_URL", _graph).rstrip("/")
if WHETSTONE_OIDC_GRAPH_URL and not addresses.is_confidential(WHETSTONE_OIDC_GRAPH_URL):
    raise Problem("WHETSTONE_OIDC_GRAPH_URL must be an https address, such as https://graph.microsoft.com.")
if WHETSTONE_OIDC_ISSUER:
    if not addresses.is_confidential(WHETSTONE_OIDC_ISSUER):
        raise Problem("WHETSTONE_OIDC_ISSUER must be an https address, such as https://login.example.com/realms/main.")
    if not WHETSTONE_OIDC_CLIENT_ID:
        raise Problem("WHETSTONE_OIDC_ISSUER needs WHETSTONE_OIDC_CLIENT_ID.")

MIDDLEWARE += ["allauth.account.middleware.AccountMiddleware", "whetstone.accounts.middleware.check_grant"]
SOCIALACCOUNT_ADAPTER = "whetstone.accounts.oidc.Adapter"
SOCIALACCOUNT_REQUESTS_TIMEOUT = 10

WHETSTONE_HSTS_DAYS = whole("WHETSTONE_HSTS_DAYS", 30, range(3_651))
if WHETSTONE_URL.startswith("https:"):
    MIDDLEWARE.insert(0, "whetstone.http.middleware.behind_tls")
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = WHETSTONE_URL.removeprefix("https://")
    SECURE_HSTS_SECONDS = WHETSTONE_HSTS_DAYS * 24 * 3600
    # Browsers' preload lists take only a policy that lasts a year.
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = LANGUAGE_COOKIE_SECURE = True
