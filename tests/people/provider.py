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
from urllib.parse import parse_qsl, unquote_plus, urlencode, urlsplit

import httpx
import jwt
from cryptography.hazmat.primitives.asymmetric import ec
from django.test import Client

START = "/accounts/oidc/sso/login/"
CLIENT, SECRET = "urn:whetstone", "a+client secret:100%"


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
            addresses = {name: f"{site.url}/{path}" for name, path in (ends | {"jwks_uri": "keys"}).items()}
            listed = {"token_endpoint_auth_methods_supported": site.listed} if site.listed else {}
            self._reply({"issuer": site.url} | addresses | listed)

    def _credentials(self, form):
        if header := self.headers["Authorization"]:
            assert "client_secret" not in form
            client, _, secret = base64.b64decode(header.removeprefix("Basic ")).decode().partition(":")
            return "client_secret_basic", unquote_plus(client), unquote_plus(secret)
        return "client_secret_post" if "client_secret" in form else "none", form["client_id"], form.get("client_secret")

    def _graph(self):
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.graph_calls.append((self.headers["Authorization"], asked))
        self._reply(*self.server.graph_reply)

    def do_POST(self):
        if self.path == "/v1.0/me/getMemberObjects":
            return self._graph()
        site, given = self.server, dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        method, client, secret = self._credentials(given)
        site.tried.append(method)
        if (method, client) != (site.registered, CLIENT) or (method != "none" and secret != SECRET):
            return self._reply({"error": "invalid_client"}, 401)
        asked = site.codes.pop(given["code"], {})
        proof = base64.urlsafe_b64encode(hashlib.sha256(given.get("code_verifier", "").encode()).digest())
        if asked.get("code_challenge") != proof.decode().rstrip("="):
            return self._reply({"error": "invalid_grant"}, 400)
        claims = {"iss": site.url, "aud": CLIENT, "sub": site.claims["sub"], "exp": time.time() + 60} | site.in_token
        self._reply({"access_token": "access", "id_token": jwt.encode(claims, _key(), "ES256", {"kid": "1"})})


@contextmanager
def running():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as site:
        site.url, site.codes = f"http://127.0.0.1:{site.server_port}", {}
        site.claims, site.in_token = {"sub": "1", "preferred_username": "ada"}, {}
        site.listed, site.registered, site.tried = [], "client_secret_basic", []  # methods of client authentication
        site.graph_calls, site.graph_reply = [], ({"value": []}, 200)  # it stands in for Microsoft Graph too
        site.settings = {
            "WHETSTONE_OIDC_ISSUER": site.url,
            "WHETSTONE_OIDC_CLIENT_ID": CLIENT,
            "WHETSTONE_OIDC_CLIENT_SECRET": SECRET,
        }
        threading.Thread(target=site.serve_forever, args=(0.01,), daemon=True).start()
        yield site
        site.shutdown()


def way_back(client, **fields):
    there = client.post(START, fields)["Refresh"].partition("url=")[2]
    return httpx.get(there, trust_env=False, verify=False).headers["Location"]


def arrives(client=None, **fields):
    client = client or Client()
    client.response = client.get(way_back(client, **fields))
    return client
