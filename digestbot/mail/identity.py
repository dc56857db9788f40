"""The name of a message's bytes. The Mailman plugin imports this, so it needs only the standard library."""

import hashlib


def content_key(raw: bytes) -> str:
    return hashlib.sha256(raw).hexdigest()[:32]
