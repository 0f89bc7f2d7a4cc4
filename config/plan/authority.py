"""The event's private certificate authority.

It derives from the secret, so a cluster that is rebuilt is still trusted by every laptop. Like
the passwords, that makes the derivation a stored format: never change it.
"""

from dataclasses import dataclass, field
from datetime import UTC, datetime

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from olympiad.config.plan.credentials import Keyring

_FROM, _UNTIL = datetime(2026, 1, 1, tzinfo=UTC), datetime(2049, 1, 1, tzinfo=UTC)
_SIGNS_CERTIFICATES = x509.KeyUsage(True, False, False, False, False, True, True, False, False)


@dataclass(frozen=True)
class Authority:
    certificate: str
    key: str = field(repr=False)


def derive_authority(keyring: Keyring, domain: str) -> Authority:
    """Derive the event's certificate authority from its secret.

    The authority can sign only for `domain`, so a laptop that trusts it takes no risk on other
    sites.
    """
    key = ec.derive_private_key(int(keyring.key("authority", domain)[:62], 16), ec.SECP256R1())
    serial = keyring.key("serial", domain)
    common = x509.NameAttribute(x509.NameOID.COMMON_NAME, f"olympiad {domain[:44]} {serial[:8]}")
    name, public = x509.Name([common]), key.public_key()
    certificate = (
        x509.CertificateBuilder(name, name, public, int(serial[:32], 16), _FROM, _UNTIL)
        .add_extension(x509.BasicConstraints(ca=True, path_length=0), critical=True)
        .add_extension(_SIGNS_CERTIFICATES, critical=True)
        .add_extension(x509.NameConstraints([x509.DNSName(domain)], None), critical=True)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(public), critical=False)
        .sign(key, hashes.SHA256(), ecdsa_deterministic=True)
    )
    return Authority(
        certificate.public_bytes(Encoding.PEM).decode(),
        key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()).decode(),
    )
