import re
from datetime import UTC, datetime, timedelta

import pytest
from cryptography.hazmat.primitives import serialization as pem

from olympiad.config.plan.cautions import warnings_about
from olympiad.lab.authority import issue
from tests.events import event, objects, plan, problems, run_program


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


def test_blocks_that_were_run_together_reach_the_cluster_apart(tls, tmp_path):
    leaf, root = ((tmp_path / name).read_text() for name in ("tls.pem", "ca.pem"))
    (tmp_path / "tls.pem").write_text(leaf.rstrip() + root)
    recording = run_program({"seats.count": 1, "pools.a100.hosts": "w"} | tls, preview=True)
    assert objects(recording, "Secret")["wildcard"]["stringData"].value["tls.crt"] == leaf + root


def test_a_missing_issuer_and_an_expiry_before_the_last_round_are_warned_of(tls, tmp_path):
    def warnings(**changes):
        return [each for each in warnings_about(plan(tls | changes)) if "tls.certificate" in each]

    assert "lacks its issuer, CN=olympiad lab" in warnings()[0]
    own_root = {"tls": tls["tls"] | {"authority": str(tmp_path / "ca.pem")}}
    assert not warnings(**own_root)
    (tmp_path / "tls.pem").write_text(
        "".join((tmp_path / n).read_text() for n in ("tls.pem", "ca.pem"))
    )
    today, later = datetime.now(UTC), timedelta(days=400)
    rounds = [{"name": "soon", "duration": "5h"}]
    assert not warnings(rounds=rounds)
    rounds.append({"name": "final", "duration": "5h", "start": f"{today + later:%Y-%m-%d} 12:00"})
    (warning,) = warnings(rounds=rounds)
    assert re.search(r"expires at \d{4}-\d\d-\d\d .* before final ends", warning)
