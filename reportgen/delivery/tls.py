"""Which certificates are trusted."""

import ssl
import sys
from pathlib import Path

MACOS_BUNDLE = Path("/etc/ssl/cert.pem")


def stand_in_bundle() -> Path | None:
    """The system's CAs, for python.org's macOS build, which starts without any."""
    paths = ssl.get_default_verify_paths()
    has_own = paths.cafile or (paths.capath and any(Path(paths.capath).iterdir()))
    if sys.platform == "darwin" and not has_own and MACOS_BUNDLE.is_file():
        return MACOS_BUNDLE
    return None


def verifying_context(ca_file: Path | None = None) -> ssl.SSLContext:
    """Trusts `ca_file`, or else the system's CAs."""
    context = ssl.create_default_context(cafile=ca_file or stand_in_bundle())
    # Python 3.13 turned this on, which rejects a CA made by a plain `openssl req -x509`.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context
