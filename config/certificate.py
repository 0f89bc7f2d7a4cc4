"""The supplied wildcard certificate, judged as a contestant's browser would judge it."""

from collections.abc import Iterator
from datetime import UTC, datetime

from olympiad.config.event import About
from olympiad.config.tls import Tls
from olympiad.errors import Problem
from olympiad.prose import listed


def certificate_serves_the_hall(about: About, tls: Tls) -> Iterator[Problem]:
    if not (tls.certificate and tls.key):
        return
    # Imported late: most commands never see a certificate, and this is their slowest import.
    from cryptography import x509
    from cryptography.hazmat.primitives.serialization import load_pem_private_key

    leaf = key = None
    try:
        leaf = x509.load_pem_x509_certificates(tls.certificate.read_text("ascii").encode())[0]
    except OSError as error:
        yield Problem("tls.certificate", f"cannot read {tls.certificate}: {error.strerror}")
    except ValueError:
        yield Problem("tls.certificate", f"{tls.certificate} is not a PEM certificate in ASCII")
    try:
        key = load_pem_private_key(tls.key.read_text("ascii").encode(), password=None)
    except OSError as error:
        yield Problem("tls.key", f"cannot read {tls.key}: {error.strerror}")
    except TypeError:
        yield Problem("tls.key", f"{tls.key} has a passphrase; remove it with `openssl pkey`")
    except ValueError:
        yield Problem("tls.key", f"{tls.key} is not a PEM private key in ASCII")
    if leaf is None:
        return

    if key and key.public_key() != leaf.public_key():
        yield Problem("tls.key", f"is not the key of the first certificate in {tls.certificate}")
    names = [
        name.lower()
        for extension in leaf.extensions
        if isinstance(extension.value, x509.SubjectAlternativeName)
        for name in extension.value.get_values_for_type(x509.DNSName)
    ]
    if f"*.{about.domain}" not in names:
        message = f"must cover *.{about.domain}, but covers {listed(names) or 'no DNS name'}"
        yield Problem("tls.certificate", message)
    start, end = leaf.not_valid_before_utc, leaf.not_valid_after_utc
    if not start <= datetime.now(UTC) <= end:
        yield Problem("tls.certificate", f"is valid only from {start:%Y-%m-%d} to {end:%Y-%m-%d}")
