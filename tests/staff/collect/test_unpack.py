"""What is made of a tar that is not what the steward should have sent."""

import hashlib
import io
import json
import os
import tarfile
from contextlib import contextmanager

import pytest

from olympiad.marshal.history.export import export_work
from olympiad.marshal.history.model.requests import INDEX, ExportWork
from olympiad.marshal.storage import share
from olympiad.staff.collect.findings import Brief
from olympiad.staff.collect.unpack import unpack

GOOD, OTHER = (hashlib.sha256(each).hexdigest() for each in (b"good", b"other"))


def tar_of(files, *members):
    """`files` are the index's paths and hashes. A member has bytes, or the target of a link."""
    work = {"taken": 0, "seat": "s", "files": {p: {"sha256": it} for p, it in files.items()}}
    with tarfile.open(mode="w", fileobj=(out := io.BytesIO())) as tar:
        for name, content in ((INDEX, json.dumps({"work": work}).encode()), *members):
            member = tarfile.TarInfo(f"{name}:{len(content)}" if name in (GOOD, OTHER) else name)
            if isinstance(content, str):
                member.type, member.linkname, content = tarfile.SYMTYPE, content, b""
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return out.getvalue()


def unpacked(data, root):
    entrant = unpack(io.BytesIO(data), root / "seat", Brief(), lambda _: None)
    paths = (path for path in root.rglob("*") if path.is_symlink() or not path.is_dir())
    return entrant, {str(path.relative_to(root)): path.read_bytes() for path in paths}


def test_only_what_the_index_names_is_written_and_only_in_the_seats_folder(tmp_path):
    strays = ("../stray", b"good"), ("work/a", b"other"), (OTHER, b"other"), (GOOD, b"twice")
    entrant, held = unpacked(tar_of({"../../a": GOOD}, (GOOD, b"good"), *strays), tmp_path)
    assert (held, entrant.error) == ({"seat/work/.%2E/.%2E/a": b"good"}, None)


def test_a_content_that_is_not_wanted_does_not_shift_the_next_in_its_member(tmp_path):
    both = f"{OTHER}:5 {GOOD}:4", b"othergood"
    assert unpacked(tar_of({"a": GOOD}, both), tmp_path)[1] == {"seat/work/a": b"good"}


@pytest.mark.parametrize("content", [b"evil", b"good, and more", b"", "../elsewhere"])
def test_a_link_or_a_wrong_content_costs_its_files_and_no_others(tmp_path, content):
    files = {"a": GOOD, "copy": GOOD, "b": OTHER}
    entrant, held = unpacked(tar_of(files, (GOOD, content), (OTHER, b"other")), tmp_path)
    assert (held, list(entrant.files)) == ({"seat/work/b": b"other"}, ["work/b"])
    assert entrant.error == "the share has lost or damaged 2 files"


@pytest.mark.parametrize("length", [0, 100, 1538])
def test_a_tar_that_is_cut_short_is_an_error(tmp_path, length):
    with pytest.raises(tarfile.TarError):
        unpacked(tar_of({"a": GOOD}, (GOOD, b"good"))[:length], tmp_path)


def test_a_file_that_shrinks_while_it_is_sent_spoils_no_other(hall, tmp_path, monkeypatch):
    class Shrunk(io.FileIO):
        def read(self, size):
            data = super().read(size)
            if self.tell() > 10**5:
                os.truncate(self.name, 10**5)
            return data

    @contextmanager
    def open_content(home, file):
        kind = Shrunk if file["sha256"] != OTHER else io.FileIO
        with kind(share.store_of(home).content(file["sha256"])) as content:
            yield content

    hall.write(1, {"a": "x" * 10**6, "b": "other"})
    monkeypatch.setattr(share, "open_content", open_content)
    export_work(ExportWork(seat="seat-01", home=hall.home(1).name, round=None), out := io.BytesIO())
    entrant, held = unpacked(out.getvalue(), tmp_path / "collected")
    assert held == {"seat/work/b": b"other"}
    assert entrant.lacks == ["work/a: is missing or damaged on the share"]
