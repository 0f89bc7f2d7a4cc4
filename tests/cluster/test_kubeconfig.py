"""Kubeconfigs as clouds and bastions write them, against a real TLS server on the loopback."""

import asyncio
import json
import select
import socket
import ssl
import sys
import threading
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from http.server import ThreadingHTTPServer
from socketserver import StreamRequestHandler, ThreadingTCPServer

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives import serialization as pem
from cryptography.hazmat.primitives.asymmetric import ec
from lightkube.resources.core_v1 import ConfigMap

from olympiad.cluster.kube import Access
from olympiad.cluster.port_forward import forward
from olympiad.errors import OlympiadError
from olympiad.lab.authority import issue
from tests.cluster.kubelet import DATA, Kubelet

NAME = "api.cluster.test"


class Api(Kubelet):
    def who(self):
        who = {"token": self.headers["Authorization"] or "", "certificate": ""}
        who["certificate"] = "shown" if self.connection.getpeercert() else ""
        return json.dumps({"data": who}).encode()

    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Length", str(len(self.who())))
        self.end_headers()
        self.wfile.write(self.who())

    def converse(self):
        self.send(DATA, self.who())


class Proxy(StreamRequestHandler):
    """HTTP's CONNECT or SOCKS 5. Whatever it is asked for, it leads to the test's own server."""

    rbufsize = 0

    def handle(self):
        if self.rfile.read(1) == b"\5":
            self.rfile.read(self.rfile.read(1)[0])
            self.wfile.write(b"\5\0")
            self.connection.recv(300)
            self.wfile.write(b"\5\0\0\1" + bytes(6))
        else:
            while self.rfile.readline().strip():
                pass
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        with socket.create_connection(self.server.target) as onward:
            other = {onward: self.connection, self.connection: onward}
            while data := (ready := select.select(other, [], [])[0][0]).recv(2**16):
                other[ready].sendall(data)


@contextmanager
def serving(server):
    server.daemon_threads = True
    threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
    with server:
        yield server
        server.shutdown()


@pytest.fixture
def api(tmp_path):
    issue(tmp_path, "cluster.test")
    (tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(
        tmp_path / "tls.pem", tmp_path / "tls.key"
    )
    tls.load_verify_locations(tmp_path / "ca.pem")
    tls.verify_mode = ssl.CERT_OPTIONAL
    server = ThreadingHTTPServer(("127.0.0.1", 0), Api)
    server.socket = tls.wrap_socket(server.socket, server_side=True)
    with serving(server):
        yield server


@pytest.fixture
def seen(api, tmp_path):
    """Who the server takes us for, by each of our clients."""

    def seen(user, **cluster):
        cluster = {
            "server": f"https://127.0.0.1:{api.server_port}",
            "tls-server-name": NAME,
        } | cluster
        whole = {
            "current-context": "c",
            "contexts": [{"name": "c", "context": {"cluster": "c", "user": "u"}}],
            "clusters": [{"name": "c", "cluster": cluster | {"certificate-authority": "ca.pem"}}],
            "users": [{"name": "u", "user": user}],
        }
        (tmp_path / "config").write_text(json.dumps(whole))

        async def ask(access):
            async with access.client() as client:
                told = (await client.get(ConfigMap, "a", namespace="b")).data
            assert told == (await access.read("/api"))["data"]
            with closing(forward(access, "steward-1", 1)) as link:
                assert told == json.loads(link.receive())["data"]
            return told

        return asyncio.run(ask(Access.from_file(tmp_path / "config")))

    return seen


def plugin(folder, status, version="v1"):
    script = folder / "login"
    script.write_text(
        f"#!{sys.executable}\nimport json, os\nopen({str(folder / 'runs')!r}, 'a').write('x')\n"
        "assert json.loads(os.environ['KUBERNETES_EXEC_INFO'])['kind'] == os.environ['KIND']\n"
        f"print(json.dumps({{'status': {status!r}}}))"
    )
    script.chmod(0o755)
    how = {"command": "./login", "env": [{"name": "KIND", "value": "ExecCredential"}]}
    return {"exec": {"apiVersion": f"client.authentication.k8s.io/{version}", **how}}


@pytest.mark.parametrize("version", ["v1", "v1beta1"])
def test_a_login_command_gives_a_token_and_is_run_once_while_that_holds(seen, tmp_path, version):
    assert seen(plugin(tmp_path, {"token": "hush"}, version))["token"] == "Bearer hush"
    assert (tmp_path / "runs").read_text() == "x"


def test_it_is_run_again_for_a_token_that_has_expired(seen, tmp_path):
    seen(plugin(tmp_path, {"token": "hush", "expirationTimestamp": "2020-01-01T00:00:00Z"}))
    assert len((tmp_path / "runs").read_text()) > 1


def test_a_login_command_gives_a_certificate(seen, api, tmp_path):
    key = ec.generate_private_key(ec.SECP256R1())
    me, now = x509.Name.from_rfc4514_string("CN=me"), datetime.now(UTC)
    own = x509.CertificateBuilder(
        me, me, key.public_key(), 1, now - timedelta(1), now + timedelta(1)
    )
    certificate = own.sign(key, hashes.SHA256()).public_bytes(pem.Encoding.PEM).decode()
    api.socket.context.load_verify_locations(cadata=certificate)
    text = key.private_bytes(pem.Encoding.PEM, pem.PrivateFormat.PKCS8, pem.NoEncryption()).decode()
    status = {"clientCertificateData": certificate, "clientKeyData": text}
    assert seen(plugin(tmp_path, status)) == {"token": "", "certificate": "shown"}


def test_a_login_command_that_fails_is_named_and_what_it_printed_is_not(seen, tmp_path):
    with pytest.raises(OlympiadError, match=r"\./login, gave neither a token nor a certificate$"):
        seen(user := plugin(tmp_path, {"password": "hush"}))
    (tmp_path / "login").unlink()
    with pytest.raises(OlympiadError, match=r"cannot be run: No such file.*Install it"):
        seen({"exec": user["exec"] | {"installHint": "Install it"}})


def test_the_certificate_must_have_the_name_that_is_given(seen):
    with pytest.raises(OlympiadError, match=r"not valid for 'other\.test'"):
        seen({"token": "hush"}, **{"tls-server-name": "other.test"})


@pytest.mark.parametrize("scheme", ["http", "socks5"])
def test_a_server_that_only_its_proxy_reaches(seen, api, scheme):
    with serving(ThreadingTCPServer(("127.0.0.1", 0), Proxy)) as proxy:
        proxy.target = api.server_address
        through = {"server": "https://127.0.0.1:1"}
        through["proxy-url"] = f"{scheme}://127.0.0.1:{proxy.server_address[1]}"
        assert seen({"token": "hush"}, **through)["token"] == "Bearer hush"
