"""SHA-256, imported on first use: loading OpenSSL costs a warm read a twentieth of its time."""


def sha256(data: bytes) -> str:
    import hashlib

    return hashlib.sha256(data).hexdigest()
