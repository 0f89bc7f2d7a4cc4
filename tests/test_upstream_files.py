"""What happens in a clone that lacks the makers' files."""

import pytest

from tests import upstream

NAME = "gpu-operator-v26.7.0/default-mig-parted-config.yaml"


@pytest.fixture(autouse=True)
def plain_clone(tmp_path, monkeypatch):
    monkeypatch.setattr(upstream, "FOLDER", tmp_path / "upstream")


@pytest.mark.parametrize(("required", "outcome"), [("", pytest.skip), ("1", pytest.fail)])
def test_a_missing_file_skips_its_test_but_fails_it_in_ci(monkeypatch, required, outcome):
    monkeypatch.setenv(upstream.REQUIRED, required)
    with pytest.raises((pytest.skip.Exception, pytest.fail.Exception), match="-m tests") as raised:
        upstream.upstream(NAME)
    assert raised.type is outcome.Exception


def test_the_download_puts_each_where_the_tests_look(tmp_path):
    for source in upstream.SOURCES.values():
        (file := tmp_path / "site" / source).parent.mkdir(parents=True, exist_ok=True)
        file.write_text("data: {config.yaml: layouts}")
    upstream.download((tmp_path / "site").as_uri())
    assert all(upstream.upstream(name).exists() for name in upstream.SOURCES)
    assert upstream.upstream(NAME).read_text() == "layouts"
