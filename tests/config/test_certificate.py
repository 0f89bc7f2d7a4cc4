import pytest
from cryptography.hazmat.primitives import serialization as pem

from olympiad.lab.authority import issue
from tests.events import event, problems


@pytest.fixture
def tls(tmp_path):
    issue(tmp_path, "hall.example.org")
    return {"tls": {"certificate": str(tmp_path / "tls.pem"), "key": str(tmp_path / "tls.key")}}


def test_a_chain_saved_on_windows_is_accepted(tls, tmp_path):
    chain = (tmp_path / "tls.pem").read_text() + (tmp_path / "ca.pem").read_text()
    (tmp_path / "tls.pem").write_text(chain, newline="\r\n")
    assert event(tls).tls.certificate == tmp_path / "tls.pem"


def test_another_domain(tls, tmp_path):
    issue(tmp_path, "example.org")
    assert problems(tls) == [
        "tls.certificate: must cover *.hall.example.org, but covers *.example.org"
    ]


def test_expired(tls, tmp_path):
    issue(tmp_path, "hall.example.org", days=-1)
    assert "is valid only from" in problems(tls)[0]


def test_the_key_of_another_certificate(tls, tmp_path):
    key = (tmp_path / "tls.key").read_bytes()
    issue(tmp_path, "hall.example.org")
    (tmp_path / "tls.key").write_bytes(key)
    assert "is not the key of the first certificate" in problems(tls)[0]


def test_a_key_with_a_passphrase(tls, tmp_path):
    key = pem.load_pem_private_key((tmp_path / "tls.key").read_bytes(), None)
    locked = pem.BestAvailableEncryption(b"x")
    (tmp_path / "tls.key").write_bytes(
        key.private_bytes(pem.Encoding.PEM, pem.PrivateFormat.PKCS8, locked)
    )
    assert "has a passphrase" in problems(tls)[0]


def test_swapped_and_missing_files(tls, tmp_path):
    swapped = problems({"tls": dict(zip(("key", "certificate"), tls["tls"].values(), strict=True))})
    assert "not a PEM certificate" in swapped[0]
    assert "not a PEM private key" in swapped[1]
    missing = problems({"tls": dict.fromkeys(tls["tls"], str(tmp_path / "none"))})
    assert ["No such file" in problem for problem in missing] == [True, True]
