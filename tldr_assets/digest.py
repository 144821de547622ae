"""The one hash behind every id and fingerprint. Ids are stored, so it must never change."""

import xxhash


def digest(*parts: object) -> str:
    """Sixteen hex digits that stand for the parts' text."""
    return xxhash.xxh3_64_hexdigest("\x1f".join(map(str, parts)).encode(errors="surrogatepass"))
