"""An OpenID Connect provider on loopback. It signs in whoever `claims` describes."""

import base64
import hashlib
import json
import secrets
import threading
import time
from contextlib import contextmanager
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import ec

CLIENT, SECRET = "whetstone", "a-client-secret"


@cache
def _key():
    return ec.generate_private_key(ec.SECP256R1())


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def _reply(self, body, status=200, **headers):
        self.send_response(status)
        for name, value in ({"Content-Type": "application/json"} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def do_GET(self):
        site, address = self.server, urlsplit(self.path)
        asked = dict(parse_qsl(address.query))
        if address.path == "/authorize":
            site.codes[code := secrets.token_hex(8)] = asked
            self._reply(
                {}, 302, Location=f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"
            )
        elif address.path == "/userinfo":
            self._reply(site.claims)
        elif address.path == "/keys":
            self._reply({"keys": [jwt.algorithms.ECAlgorithm.to_jwk(_key().public_key(), as_dict=True) | {"kid": "1"}]})
        else:
            ends = {"authorization_endpoint": "authorize", "token_endpoint": "token", "userinfo_endpoint": "userinfo"}
            self._reply(
                {"issuer": site.url, "jwks_uri": f"{site.url}/keys"} | {k: f"{site.url}/{ends[k]}" for k in ends}
            )

    def do_POST(self):
        site, given = self.server, dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        asked = site.codes.pop(given["code"], {})
        proof = base64.urlsafe_b64encode(hashlib.sha256(given.get("code_verifier", "").encode()).digest())
        if (asked.get("code_challenge"), given["client_secret"]) != (proof.decode().rstrip("="), SECRET):
            return self._reply({"error": "invalid_grant"}, 400)
        claims = {"iss": site.url, "aud": CLIENT, "sub": site.claims["sub"], "exp": time.time() + 60} | site.in_token
        self._reply({"access_token": "access", "id_token": jwt.encode(claims, _key(), "ES256", {"kid": "1"})})


@contextmanager
def running():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as site:
        site.url, site.codes = f"http://127.0.0.1:{site.server_port}", {}
        site.claims, site.in_token = {"sub": "1", "preferred_username": "ada"}, {}
        site.settings = {
            "WHETSTONE_OIDC_ISSUER": site.url,
            "WHETSTONE_OIDC_CLIENT_ID": CLIENT,
            "WHETSTONE_OIDC_CLIENT_SECRET": SECRET,
        }
        threading.Thread(target=site.serve_forever, args=(0.01,), daemon=True).start()
        yield site
        site.shutdown()
