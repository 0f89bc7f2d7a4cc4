import hashlib
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.x509 import verification

from olympiad.config.plan.authority import derive_authority
from olympiad.config.plan.credentials import Keyring
from tests.events import SECRET

AUTHORITY = derive_authority(Keyring(SECRET), "hall.example.org")


def test_the_derivation_never_changes():
    """Laptops trust it. If this fails, the change is wrong, not the test."""
    assert hashlib.sha256(AUTHORITY.certificate.encode()).hexdigest()[:16] == "8cf2a500a96d5f88"
    assert derive_authority(Keyring(SECRET + "x"), "hall.example.org").key != AUTHORITY.key


def verify(domain):
    root, now = x509.load_pem_x509_certificate(AUTHORITY.certificate.encode()), datetime.now(UTC)
    key = serialization.load_pem_private_key(AUTHORITY.key.encode(), None)
    subject, day = x509.Name.from_rfc4514_string("CN=seats"), timedelta(days=1)
    leaf = (
        x509.CertificateBuilder(root.subject, subject, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName(f"seat-01.{domain}")]), False)
        .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(key.public_key()), False)
        .sign(key, hashes.SHA256())
    )
    policy = verification.PolicyBuilder().store(verification.Store([root]))
    return policy.build_server_verifier(x509.DNSName(f"seat-01.{domain}")).verify(leaf, [])


def test_it_vouches_for_the_hall_and_for_nothing_else():
    assert len(verify("hall.example.org")) == 2
    with pytest.raises(verification.VerificationError, match="name constraint"):
        verify("bank.example.org")
