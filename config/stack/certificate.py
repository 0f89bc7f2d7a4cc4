"""Checking the organiser's own certificate as a contestant's browser would."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from olympiad.config.stack.event import About, Event
from olympiad.config.stack.sections.tls import Tls
from olympiad.errors import Problem
from olympiad.prose import listed


def read_pem(path: Path) -> str:
    """Read a PEM file, and separate any two blocks that run together on one line.

    That happens when `cat` joins files that lack a final newline, and Traefik can then read neither
    block.
    """
    return path.read_text("ascii").replace("----------BEGIN", "-----\n-----BEGIN")


def certificate_serves_the_hall(about: About, tls: Tls) -> Iterator[Problem]:
    if not (tls.certificate and tls.key):
        return
    # Imported late: most commands never see a certificate, and this is their slowest import.
    from cryptography import x509
    from cryptography.hazmat.primitives.serialization import load_pem_private_key

    leaf = key = None
    try:
        leaf = x509.load_pem_x509_certificates(read_pem(tls.certificate).encode())[0]
    except OSError as error:
        yield Problem("tls.certificate", f"cannot read {tls.certificate}: {error.strerror}")
    except ValueError:
        yield Problem("tls.certificate", f"{tls.certificate} is not a PEM certificate in ASCII")
    try:
        key = load_pem_private_key(read_pem(tls.key).encode(), password=None)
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


def certificate_cautions(event: Event) -> Iterator[str]:
    if not (file := event.tls.certificate):
        return
    from cryptography import x509

    chain, trusted = list[x509.Certificate](), list[x509.Certificate]()
    for path, found in ((file, chain), (event.tls.authority, trusted)):
        with suppress(OSError, ValueError):  # It was there when the hall was deployed.
            found += x509.load_pem_x509_certificates(read_pem(path).encode()) if path else []
    if not chain:
        return
    expiry = min(each.not_valid_after_utc for each in chain)
    for each in event.rounds:
        start = each.starts_at(event.about.timezone) or datetime.now(UTC).timestamp()
        if expiry.timestamp() < start + (each.duration + each.review).total_seconds():
            when = f"{expiry:%Y-%m-%d %H:%M} UTC"
            yield f"tls.certificate expires at {when}, before {each.name} ends."
            break
    # A public root, which the last in a chain may name, never signs a server's own.
    signers = {each.subject for each in (*chain, *trusted)}
    for orphan in [each for each in chain[:-1] or chain if each.issuer not in signers][:1]:
        yield (
            f"tls.certificate lacks its issuer, {orphan.issuer.rfc4514_string()}, so browsers may "
            "refuse it. Append that, as fullchain.pem does, or name your root in tls.authority."
        )
