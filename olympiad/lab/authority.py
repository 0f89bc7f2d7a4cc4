"""A throwaway certificate authority, and the wildcard certificate that it signs."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

_SIGNS_CERTIFICATES = x509.KeyUsage(False, False, False, False, False, True, True, False, False)


def issue(folder: Path, domain: str, days: int = 365) -> None:
    """Write ca.pem, tls.pem and tls.key.

    The authority is safe to trust: it is valid for `domain` alone, and its key is never saved.
    """
    signer, key = ec.generate_private_key(ec.SECP256R1()), ec.generate_private_key(ec.SECP256R1())
    issuer, now = _name("olympiad lab"), datetime.now(UTC)

    def draft(subject: x509.Name, owner: ec.EllipticCurvePrivateKey) -> x509.CertificateBuilder:
        public, start, end = owner.public_key(), now - timedelta(days=2), now + timedelta(days=days)
        signed_by = x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.public_key())
        return (
            x509.CertificateBuilder(
                issuer, subject, public, x509.random_serial_number(), start, end
            )
            .add_extension(x509.SubjectKeyIdentifier.from_public_key(public), critical=False)
            .add_extension(signed_by, critical=False)
        )

    authority = (
        draft(issuer, signer)
        .add_extension(x509.BasicConstraints(ca=True, path_length=0), critical=True)
        .add_extension(_SIGNS_CERTIFICATES, critical=True)
        .add_extension(x509.NameConstraints([x509.DNSName(domain)], None), critical=True)
    )
    wildcard = (
        draft(_name("olympiad seats"), key)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName(f"*.{domain}")]), critical=False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
    )
    for name, certificate in (("ca.pem", authority), ("tls.pem", wildcard)):
        signed = certificate.sign(signer, hashes.SHA256())
        (folder / name).write_bytes(signed.public_bytes(Encoding.PEM))
    (folder / "tls.key").touch(mode=0o600)
    pem = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    (folder / "tls.key").write_bytes(pem)


def _name(common: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, common)])
