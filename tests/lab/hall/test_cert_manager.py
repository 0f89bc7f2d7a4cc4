"""Our issuers and certificate, given to cert-manager's real controllers."""

import base64
import json
import secrets
import ssl
from contextlib import ExitStack, closing, contextmanager

import pytest
from rich.console import Console

from olympiad.lab import authority
from olympiad.lab.layout import DOMAIN
from olympiad.lab.supplies import debian
from olympiad.staff.client.visit import Visit
from tests.lab import go
from tests.lab.supplies import from_debian
from tests.waiting import eventually

pytestmark = [pytest.mark.lab, pytest.mark.slow("builds cert-manager"), pytest.mark.release]

NAMESERVER, ACME_HOST = "127.0.0.1:5353", "acme.issuer.test"
ZONE = "@ 1 SOA ns root 1 1 1 1 1\n@ 1 NS ns\nns 1 A 127.0.0.1\n"


@pytest.fixture(scope="module")
def programs(aloud):
    with aloud():
        return go.cert_manager(Console(soft_wrap=True))


@pytest.fixture(scope="module")
def folder(hall, programs, tmp_path_factory):
    """With the certificate of the ACME server's own address, which cert-manager trusts."""
    authority.issue(folder := tmp_path_factory.mktemp("issuer"), ACME_HOST.partition(".")[2])
    (folder / "hosts").write_text(f"127.0.0.1 {ACME_HOST}\n")
    named = ("unshare", "--mount", "sh", "-c", 'mount --bind "$0" /etc/hosts && exec "$@"')
    controllers = (programs / "cert-manager", hall.lab.folder / "run/admin.conf", NAMESERVER)
    env = {"SSL_CERT_FILE": str(folder / "ca.pem")}
    hall.lab.kubectl("apply", "--server-side", "-f", str(programs / "crds"))
    with hall.serving(folder / "log", *named, folder / "hosts", *controllers, env=env):
        yield folder


@contextmanager
def issued(hall, **tls):
    supplied = dict.fromkeys(("certificate", "key", "authority"))
    with hall.changed(tls=supplied | tls, cluster={"installed": ["cert-manager"]}):
        hall.up()
        yield


def assert_trusted_by(hall, root):
    with closing(Visit(hall.urls["seat-01"], ssl.create_default_context(cadata=root))) as visit:
        eventually(visit.answers)
        assert visit.log_in(hall.passwords["seat-01"])


def test_a_laptop_that_trusts_the_private_authority_logs_in(hall, folder):
    with issued(hall):
        assert_trusted_by(hall, hall.event.outputs()["authority"])


def test_acme_issues_the_wildcard_over_dns(hall, programs, folder, aloud):
    with aloud():
        bind = from_debian(Console(soft_wrap=True), "BIND", "bind9").parents[1]
    key = base64.b64encode(secrets.token_bytes(32)).decode()
    pebble = {"listenAddress": "127.0.0.1:14000", "managementListenAddress": "127.0.0.1:15000"}
    pebble |= {"certificate": f"{folder}/tls.pem", "privateKey": f"{folder}/tls.key"}
    (folder / "pebble.json").write_text(json.dumps({"pebble": pebble}))
    (folder / "zone").write_text(ZONE)
    (folder / "named.conf").write_text(f"""
        options {{ directory "{folder}"; listen-on port 5353 {{ 127.0.0.1; }}; recursion no;
                   listen-on-v6 {{ none; }}; pid-file none; session-keyfile none; }};
        controls {{ }};
        key hall {{ algorithm hmac-sha256; secret "{key}"; }};
        zone {DOMAIN} {{ type primary; file "zone"; allow-update {{ key hall; }}; }};
    """)
    servers = {
        "named": ("named", "-g", "-c", folder / "named.conf"),
        "pebble": (
            programs / "pebble",
            "-config",
            folder / "pebble.json",
            "-dnsserver",
            NAMESERVER,
        ),
    }
    acme = {"email": "organiser@example.org", "server": f"https://{ACME_HOST}:14000/dir"}
    acme |= {"dns": "rfc2136", "nameserver": NAMESERVER, "keyName": "hall"}
    hall.event.pulumi.run("config", "set", "--secret", "dnsSecret", stdin=key)
    with ExitStack() as running:
        running.callback(hall.event.pulumi.run, "config", "rm", "dnsSecret")
        for name, command in servers.items():
            env = debian.environment(bind) | {"PEBBLE_VA_NOSLEEP": "1"}
            running.enter_context(hall.serving(folder / f"{name}.log", *command, env=env))
        with issued(hall, acme=acme):
            root = ("curl", "-sk", "--noproxy", "*", "https://127.0.0.1:15000/roots/0")
            assert_trusted_by(hall, hall.run_inside(*root))
