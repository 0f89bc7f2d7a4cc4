import json
import tarfile

import pytest

from tests.marshal.grading.conftest import contest, fake_api, graded, hall  # noqa: F401
from tests.marshal.grading.test_round_record import SECOND_RELEASE
from tests.staff.push.conftest import write


@pytest.fixture
def laptop(olympiad, tmp_path):
    """Runs `results` in a folder that has no hall, after writing the files that it is given."""

    def run(files, *options):
        write(run.folder, files)
        done = olympiad("results", run.out, "--json", "-C", run.folder, *options)
        done.told = json.loads(done.out) if done.out else None
        return done

    run.folder, run.out = tmp_path / "laptop", tmp_path / "posted"
    run.folder.mkdir()
    return run


@pytest.fixture
def second_release(tmp_path):
    with tarfile.open(SECOND_RELEASE) as archive:
        archive.extractall(tmp_path / "old", filter="tar")
    return tmp_path / "old"


def stack(**sections):
    return {
        "Pulumi.x.yaml": json.dumps({"config": {f"olympiad:{k}": v for k, v in sections.items()}})
    }
