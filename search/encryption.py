"""Secrets at rest. The key derives from Django's secret key, which is in neither the database nor a backup."""

import base64
import hashlib

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac


def encrypt(secret: str) -> str:
    return _cipher().encrypt(secret.encode()).decode()


def decrypt(ciphertext: str) -> str | None:
    """None if it was encrypted under another key."""
    try:
        return _cipher().decrypt(ciphertext).decode()
    except InvalidToken:
        return None


def digest_of(secret: str) -> str:
    """What is stored of a token or a link. They are random and long, so a fast hash is enough."""
    return hashlib.sha256(secret.encode()).hexdigest()


def _cipher() -> Fernet:
    key = salted_hmac("whetstone.stored-secrets", "", algorithm="sha256").digest()
    return Fernet(base64.urlsafe_b64encode(key))
