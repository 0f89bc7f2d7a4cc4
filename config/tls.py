"""`olympiad:tls`: the wildcard certificate. Supplied, from ACME, or else from a private CA."""

from typing import Literal, Self

from pydantic import model_validator

from olympiad.config.fields import Endpoint, LocalFile, Section, Url

_NEEDED = {"route53": ("accessKeyId",), "rfc2136": ("nameserver", "keyName")}


class Acme(Section):
    """The DNS provider's token or key is the encrypted setting `olympiad:dnsSecret`."""

    email: str
    dns: Literal["cloudflare", "digitalocean", "rfc2136", "route53"]
    server: Url = "https://acme-v02.api.letsencrypt.org/directory"
    access_key_id: str | None = None
    nameserver: Endpoint | None = None
    key_name: str | None = None
    algorithm: Literal["HMACSHA256", "HMACSHA512"] = "HMACSHA256"

    @model_validator(mode="after")
    def _provider_has_what_it_needs(self) -> Self:
        given = self.model_dump(by_alias=True)
        if missing := [key for key in _NEEDED.get(self.dns, ()) if not given[key]]:
            raise ValueError(f"{self.dns} needs {' and '.join(missing)}")
        return self


class Tls(Section):
    certificate: LocalFile | None = None
    key: LocalFile | None = None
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
