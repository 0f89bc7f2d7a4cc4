"""The hall's one certificate: supplied, or issued by cert-manager."""

import hashlib
from dataclasses import dataclass, field
from typing import Any

import pulumi
from pulumi_kubernetes.apiextensions import CustomResource
from pulumi_kubernetes.core import v1 as core

from olympiad.components.base import Component, meta
from olympiad.config.plan.authority import derive_authority
from olympiad.config.plan.credentials import Keyring
from olympiad.config.stack.certificate import read_pem
from olympiad.config.stack.sections.tls import Acme, Tls
from olympiad.names import NAMESPACE


def secret_name(tls: Tls) -> str:
    """The certificate's Secret. Pulumi and cert-manager must never write to the same one."""
    return "wildcard" if tls.certificate else "wildcard-issued"


@dataclass(frozen=True)
class CertificateArgs:
    tls: Tls
    domain: str
    keyring: Keyring
    dns_secret: str = field(repr=False)


class Certificate(Component):
    authority: str | None = None
    """The private CA's certificate, for the laptops to trust."""

    def __init__(
        self, name: str, args: CertificateArgs, opts: pulumi.ResourceOptions | None = None
    ) -> None:
        super().__init__(name, opts)
        tls = args.tls
        if tls.certificate and tls.key:
            pair = {"tls.crt": read_pem(tls.certificate), "tls.key": read_pem(tls.key)}
            self._secret(name, secret_name(tls), pair, "kubernetes.io/tls")
        elif tls.acme:
            secret = self._secret(f"{name}-dns", "dns", {"secret": args.dns_secret})
            self._issue(name, args, "acme", _acme(tls.acme), secret)
        else:
            authority = derive_authority(args.keyring, args.domain)
            self.authority = authority.certificate
            pair = {"tls.crt": authority.certificate, "tls.key": authority.key}
            secret = self._secret(f"{name}-authority", "authority", pair)
            self._issue(name, args, "ca", {"secretName": "authority"}, secret)
        self.register_outputs({})

    def _secret(
        self, name: str, called: str, data: dict[str, str], kind: str = "Opaque"
    ) -> core.Secret:
        return core.Secret(
            name,
            metadata=meta(called, NAMESPACE),
            type=kind,
            string_data=pulumi.Output.secret(data),
            opts=self.child(),
        )

    def _issue(
        self, name: str, args: CertificateArgs, way: str, how: dict[str, Any], secret: core.Secret
    ) -> None:
        # cert-manager issues anew when the issuer's name changes, but not when its contents do.
        source = args.tls.acme.server if args.tls.acme else self.authority
        issuer_name = f"{way}-{hashlib.sha256(str(source).encode()).hexdigest()[:6]}"
        issuer = CustomResource(
            name,
            api_version="cert-manager.io/v1",
            kind="Issuer",
            metadata=meta(issuer_name, NAMESPACE),
            spec={way: how},
            opts=self.child(secret),
        )
        spec = {
            "dnsNames": [f"*.{args.domain}"],
            "issuerRef": {"kind": "Issuer", "name": issuer_name},
            "privateKey": {"algorithm": "ECDSA", "size": 256},
            "secretName": secret_name(args.tls),
            "usages": ["digital signature", "server auth"],
        }
        CustomResource(
            name,
            api_version="cert-manager.io/v1",
            kind="Certificate",
            metadata=meta(
                "wildcard", NAMESPACE, annotations={"pulumi.com/waitFor": "condition=Ready"}
            ),
            spec=spec,
            opts=self.child(issuer),
        )


def _acme(acme: Acme) -> dict[str, Any]:
    secret = {"name": "dns", "key": "secret"}
    solvers = {
        "cloudflare": {"apiTokenSecretRef": secret},
        "digitalocean": {"tokenSecretRef": secret},
        "route53": {
            "region": "us-east-1",  # Route 53 is global, but AWS's client wants one.
            "accessKeyID": acme.access_key_id,
            "secretAccessKeySecretRef": secret,
        },
        "rfc2136": {
            "nameserver": acme.nameserver,
            "tsigAlgorithm": acme.algorithm,
            "tsigKeyName": acme.key_name,
            "tsigSecretSecretRef": secret,
        },
    }
    return {
        "email": acme.email,
        "server": acme.server,
        "privateKeySecretRef": {"name": "acme-account"},
        "solvers": [{"dns01": {acme.dns: solvers[acme.dns]}}],
    }
