import asyncssh
import pytest
from cryptography.hazmat.primitives import serialization as pem
from cryptography.hazmat.primitives.asymmetric import ed25519

from olympiad.config.stack.sections.ssh import Ssh
from olympiad.deploy.hosts.keys import key_trouble, obstacles, pin, pinned_key

KEY, OTHER = (
    asyncssh.generate_private_key(kind) for kind in ("ssh-ed25519", "ecdsa-sha2-nistp256")
)
LINE, OTHER_LINE = (key.export_public_key().decode().strip() for key in (KEY, OTHER))


@pytest.fixture
def ssh(tmp_path, monkeypatch):
    monkeypatch.delenv("SSH_AUTH_SOCK", raising=False)
    return Ssh.model_validate({"key": "key"}, context={"folder": tmp_path})


@pytest.mark.parametrize(
    "text",
    [
        f"gpu-1 {LINE}",
        f"\ufeff# scanned\r\n\r\ngpu-1 {LINE} root@gpu-1\r\n",
        f"gpu-1 {OTHER_LINE}\ngpu-2,gpu-1 {LINE}\n",
    ],
    ids=["plain", "from Windows", "among others"],
)
def test_a_pin_is_found_however_the_file_was_saved(ssh, text):
    ssh.known_hosts.write_bytes(text.encode())
    assert (pinned_key(ssh, "gpu-1", 22), pinned_key(ssh, "gpu-3", 22)) == (LINE, None)


def test_a_revoked_key_is_no_pin(ssh):
    ssh.known_hosts.write_text(f"gpu-1 {LINE}\n@revoked * {LINE}\n")
    assert pinned_key(ssh, "gpu-1", 22) is None


def test_pinning_keeps_a_last_line_that_has_no_newline(ssh):
    ssh.known_hosts.write_text(f"gpu-1 {LINE}")
    pin(ssh, "gpu-2", 2222, OTHER)
    assert (pinned_key(ssh, "gpu-1", 22), pinned_key(ssh, "gpu-2", 2222)) == (LINE, OTHER_LINE)


def test_a_key_that_cannot_be_used_says_why(ssh, monkeypatch):
    assert "cannot read" in key_trouble(ssh)
    ssh.key.write_text(LINE)
    assert "is not a private key" in key_trouble(ssh)
    locked = (pem.Encoding.PEM, pem.PrivateFormat.PKCS8, pem.BestAvailableEncryption(b"x"))
    ssh.key.write_bytes(ed25519.Ed25519PrivateKey.generate().private_bytes(*locked))
    assert "has a passphrase" in key_trouble(ssh)
    KEY.write_private_key(ssh.key)
    assert key_trouble(ssh) is None
    assert "no SSH agent" in key_trouble(Ssh())
    monkeypatch.setenv("SSH_AUTH_SOCK", "/no/such/socket")
    assert "an agent that is gone" in key_trouble(ssh)


def test_a_bastion_must_be_pinned_too(ssh, tmp_path):
    KEY.write_private_key(ssh.key)
    ssh.known_hosts.write_text(f"gpu-1 {LINE}")
    assert list(obstacles({"gpu-1": ssh})) == []
    behind = Ssh.model_validate(
        {"key": "key", "bastion": {"host": "gate"}}, context={"folder": tmp_path}
    )
    assert "no host key is pinned for gate;" in next(obstacles({"gpu-1": behind}))
