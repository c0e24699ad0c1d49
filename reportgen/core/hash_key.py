"""The secret under which private columns are hashed."""

import hashlib
import secrets

KEY_BYTES = 32


def new_key() -> bytes:
    return secrets.token_bytes(KEY_BYTES)


def key_id(key: bytes) -> str:
    """Tells one key from another, and gives nothing of it away."""
    return hashlib.blake2b(b"key id", key=key, digest_size=8).hexdigest()
