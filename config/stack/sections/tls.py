"""`olympiad:tls`: the wildcard certificate. Supplied, from ACME, or else from a private CA."""

from typing import Literal, Self

from pydantic import model_validator

from olympiad.config.stack.values.fields import Endpoint, LocalFile, Section, Url

_NEEDED = {"route53": ("accessKeyId",), "rfc2136": ("nameserver", "keyName")}


class Acme(Section):
    email: str
    """Of the account."""
    dns: Literal["cloudflare", "digitalocean", "rfc2136", "route53"]
    """Who hosts the domain. Their token or key is `dnsSecret`."""
    server: Url = "https://acme-v02.api.letsencrypt.org/directory"
    """The issuer's directory."""
    access_key_id: str | None = None
    """For route53."""
    nameserver: Endpoint | None = None
    """For rfc2136."""
    key_name: str | None = None
    """For rfc2136."""
    algorithm: Literal["HMACSHA256", "HMACSHA512"] = "HMACSHA256"
    """For rfc2136."""

    @model_validator(mode="after")
    def _provider_has_what_it_needs(self) -> Self:
        given = self.model_dump(by_alias=True)
        if missing := [key for key in _NEEDED.get(self.dns, ()) if not given[key]]:
            raise ValueError(f"{self.dns} needs {' and '.join(missing)}")
        return self


class Tls(Section):
    certificate: LocalFile | None = None
    """A PEM chain for `*.<domain>`. Without this or `acme`, a private authority issues one."""
    key: LocalFile | None = None
    """Its PEM key, without a passphrase."""
    authority: LocalFile | None = None
    """The PEM root that `olympiad check` trusts, if the certificate's is not a public one."""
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
