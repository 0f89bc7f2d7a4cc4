"""`olympiad:tls`: the hall's wildcard certificate.

The organiser supplies it, or it comes from an ACME issuer, or else from a private authority.
"""

from typing import Literal, Self

from pydantic import model_validator

from olympiad.config.stack.values.fields import Endpoint, LocalFile, Section, Url

_NEEDED = {"route53": ("accessKeyId",), "rfc2136": ("nameserver", "keyName")}


class Acme(Section):
    email: str
    """The email address of your account with the issuer."""
    dns: Literal["cloudflare", "digitalocean", "rfc2136", "route53"]
    """The DNS provider that hosts the domain. Set its token or key as the secret `dnsSecret`."""
    server: Url = "https://acme-v02.api.letsencrypt.org/directory"
    """The URL of the issuer's ACME directory."""
    access_key_id: str | None = None
    """The AWS access key id, for `dns: route53`."""
    nameserver: Endpoint | None = None
    """The `host:port` of the DNS server to update, for `dns: rfc2136`."""
    key_name: str | None = None
    """The name of the TSIG key, for `dns: rfc2136`."""
    algorithm: Literal["HMACSHA256", "HMACSHA512"] = "HMACSHA256"
    """The algorithm of the TSIG key, for `dns: rfc2136`."""

    @model_validator(mode="after")
    def _provider_has_what_it_needs(self) -> Self:
        given = self.model_dump(by_alias=True)
        if missing := [key for key in _NEEDED.get(self.dns, ()) if not given[key]]:
            raise ValueError(f"{self.dns} needs {' and '.join(missing)}")
        return self


class Tls(Section):
    certificate: LocalFile | None = None
    """A PEM file with your certificate for `*.<domain>` and its chain.

    Without this or `acme`, the hall issues its own from a private authority.
    """
    key: LocalFile | None = None
    """A PEM file with that certificate's private key, which must have no passphrase."""
    authority: LocalFile | None = None
    """A PEM file with the root certificate that `olympiad check` should trust, if your certificate
    is not from a public authority.
    """
    acme: Acme | None = None

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if (self.certificate is None) != (self.key is None):
            raise ValueError("certificate and key go together")
        if self.certificate and self.acme:
            raise ValueError("give either certificate and key, or acme")
        return self

    @property
    def private(self) -> bool:
        return not (self.certificate or self.acme)
