"""Pushing `references/`: folders, and zips as projects and people make them."""

import json
import shutil
import struct
import zipfile

import pytest

from olympiad.config.references import folder, zips
from olympiad.errors import OlympiadError
from olympiad.marshal.references.model.catalogue import CATALOGUE
from olympiad.marshal.references.shelf import Shelf
from olympiad.marshal.storage import wipe
from olympiad.staff.push.references import other_versions
from olympiad.staff.push.software import image
from olympiad.staff.push.software.lock import ImageContents, Installed, Lock, LockedPackages, Wheel
from tests.manuals import DEBIANS, needs_debians, sphinx, zipped
from tests.staff.push.conftest import read, write

SITE = {"index.html": "first", "api/sum.html": "sum"}
HAS = {"numpy": "2.3.1", "torch": "2.9.0+cu128", "scikit-learn": "1.7.2", "pandas": "2.10.0"}


@pytest.fixture(autouse=True)
def asked(monkeypatch):
    """The names of the images that a worker was asked about."""

    async def in_the_hall(_, name):
        names.append(name)
        packages = {name: Installed(version=version) for name, version in HAS.items()}
        return ImageContents(name=name, python="3.12", packages=packages)

    names = []
    monkeypatch.setattr(image, "in_the_hall", in_the_hall)
    return names


def shelved(hall):
    found = read(hall.share / "marshal/references")
    found.pop(CATALOGUE, None)
    return found


def listed():
    (shelf := Shelf()).look()
    return {each.title: each.path for each in shelf.references}


def refusal(hall, files):
    """What `plan` and `push` both say. Nothing must reach the share."""
    write(hall.folder, files)
    planned, pushed = hall("plan"), hall("push")
    assert (planned.status, pushed.status, planned.err) == (2, 2, pushed.err)
    assert not (hall.share / "marshal/references").exists()
    return " ".join(pushed.err.split())


def link(name):
    (entry := zipfile.ZipInfo(name)).external_attr = 0o120777 << 16
    return entry


def patched(archive, offset, form, value):
    """The zip with one field changed in each entry of its directory."""
    first, *entries = archive.split(b"PK\1\2")
    new, at = struct.pack(form, value), offset - 4
    return b"PK\1\2".join([first, *(it[:at] + new + it[at + len(new) :] for it in entries)])


@pytest.mark.parametrize(
    "files",
    [
        {f"references/guide/{path}": text for path, text in SITE.items()},
        {f"references/guide/guide-2/html/{path}": text for path, text in SITE.items()},
        {"references/guide.zip": zipped(SITE)},
        {"references/guide.ZIP": zipped(SITE, "./", zipfile.ZIP_STORED)},
        {"references/guide.zip": zipped({"": ""} | SITE, "guide-docs-html/")},
        {"references/guide.zip": zipped(SITE, "/usr/share/doc/")},
        {"references/guide.zip": zipped({"index.html": "first", "api\\sum.html": "sum"})},
        {
            "references/.DS_Store": "",
            "references/guide.zip": zipped(
                {f"g/{path}": text for path, text in SITE.items()}
                | {"__MACOSX/g/._index.html": "", ".DS_Store": ""}
            ),
        },
    ],
)
def test_a_folder_and_every_kind_of_zip_give_the_same_site_and_are_sent_once(hall, files):
    assert "3 added" in hall.push(files)
    assert shelved(hall) == {f"guide/{path}": text for path, text in SITE.items()}
    assert listed() == {"guide": "/guide/index.html"}
    assert "The share matches" in hall.push()
    assert hall.sent == 0


def test_a_new_version_of_a_zip_sends_what_differs_and_unpacking_it_sends_nothing(hall):
    hall.push({"references/guide.zip": zipped(SITE | {"old.html": "old"}, "guide-1/")})
    write(hall.folder, {"references/guide.zip": zipped(SITE | {"index.html": "FIRST"}, "guide-2/")})
    told = json.loads(hall("push", "--json").out)
    assert [told[kind] for kind in ("added", "changed", "removed")] == [
        [],
        ["references/guide/index.html"],
        ["references/guide/old.html"],
    ]
    assert shelved(hall) == {"guide/index.html": "FIRST", "guide/api/sum.html": "sum"}
    shutil.unpack_archive(archive := hall.folder / "references/guide.zip", archive.with_suffix(""))
    assert "are the same reference; keep one" in " ".join(hall("push").err.split())
    archive.unlink()
    assert "The share matches" in hall.push()


def test_a_removed_reference_goes_and_a_laptop_without_the_folder_is_told_that_they_stay(hall):
    hall.push({"references/b.zip": zipped(SITE), "references/A/index.html": "a"})
    assert list(listed()) == ["A", "b"]
    (hall.folder / "references/b.zip").unlink()
    assert "References in the panel: A." in hall.push()
    assert (shelved(hall), list(listed())) == ({"A/index.html": "a"}, ["A"])
    shutil.rmtree(hall.folder / "references")
    assert "The hall keeps its references" in hall("push").err
    assert list(listed()) == ["A"]
    (hall.folder / "references").mkdir()
    hall.push()
    assert (list((hall.share / "marshal/references").iterdir()), listed()) == ([], {})


def test_a_page_that_the_share_lost_is_sent_again_and_a_wipe_leaves_none(hall, monkeypatch):
    hall.push({"references/guide.zip": zipped(SITE)})
    (hall.share / "marshal/references/guide/api/sum.html").unlink()
    assert "~ references/guide/api/sum.html" in hall.push()
    assert shelved(hall)["guide/api/sum.html"] == "sum"
    monkeypatch.setattr(wipe.share, "HOMES", hall.share / "homes")
    assert "marshal/references" in wipe.wipe([])
    assert (shelved(hall), listed()) == ({}, {})


@pytest.mark.parametrize(
    ("files", "start"),
    [
        ({"tags.xml": "", "en/index.html": "", "en/c/index.html": ""}, "en/index.html"),
        ({"about.html": "", "index.htm": ""}, "index.htm"),
        ({"Rules #1.pdf": "", "logo.png": ""}, "Rules%20%231.pdf"),
    ],
)
def test_the_first_page_need_not_be_an_index_at_the_top(hall, files, start):
    hall.push({"references/guide.zip": zipped(files)})
    assert listed() == {"guide": f"/guide/{start}"}


def test_a_link_within_a_zip_and_a_name_from_macos_arrive_as_a_browser_asks_for_them(hall):
    files = SITE | {link("api/copy.html"): "../index.html", "caf...": "coffee"}
    hall.push({"references/g.zip": zipped(files).replace(b"caf...", "cafe\u0301".encode())})
    assert shelved(hall).items() >= {"g/api/copy.html": "first", "g/caf\xe9": "coffee"}.items()


@pytest.mark.parametrize(
    ("content", "why"),
    [
        (b"<html>404</html>", "g.zip is not a zip, or not a whole one"),
        (zipped(SITE)[:-30], "g.zip is not a zip, or not a whole one"),
        (b"version https://git-lfs.example/spec", "g.zip is a Git LFS pointer"),
        (zipped({}), "g.zip has no index.html"),
        (zipped({"a.txt": "", "b.txt": ""}), "g.zip has no index.html"),
        (zipped({"a/index.html": "", "b/index.html": ""}), "has no single first page"),
        (zipped(SITE | {"../tasks/day/x": ""}), "../tasks/day/x leads out of the zip"),
        (zipped(SITE | {"a\\..\\..\\x": ""}), "leads out of the zip"),
        (zipped(SITE | {"я" * 128: ""}), "has too long a name"),
        (zipped(SITE | {"api": ""}), "api is both a file and a folder"),
        (zipped(SITE | {link("j.js"): "/usr/share/j.js"}), "j.js is a link to /usr/share/j.js"),
        (zipped(SITE | {link("a"): "b", link("b"): "a"}), "is not a file in the zip"),
        (zipped(SITE, method=zipfile.ZIP_BZIP2), "is compressed in an unusual way"),
        (patched(zipped(SITE), 8, "<H", 1), "needs a password"),
        (patched(zipped(SITE), 24, "<L", 2**28 + 1), "the limit for one file is 256"),
        (patched(zipped(SITE | {"c": ""}), 24, "<L", 3 * 2**30), "would unpack to 9"),
    ],
    ids=lambda it: it if isinstance(it, str) else "",
)
def test_a_zip_that_cannot_be_used_is_refused_with_the_cause(hall, content, why):
    assert why in refusal(hall, {"references/g.zip": content})


@pytest.mark.parametrize(("offset", "value"), [(16, 7), (24, 2), (24, 5000)])
def test_a_zip_with_a_wrong_checksum_or_size_changes_nothing(hall, offset, value):
    hall.push({"references/g.zip": zipped(SITE)})
    new = zipped({"index.html": "new" * 1000})
    write(hall.folder, {"references/g.zip": patched(new, offset, "<L", value)})
    done = hall("push")
    assert done.status == 2
    assert "references/g.zip is damaged at 'index.html'" in done.err
    assert shelved(hall) == {"g/index.html": "first", "g/api/sum.html": "sum"}


def test_too_many_files_or_manuals_are_refused(hall, monkeypatch):
    monkeypatch.setattr(folder, "MOST_REFERENCES", 1)
    assert "over 1 manuals" in refusal(hall, {f"references/{n}.zip": zipped(SITE) for n in "ab"})
    monkeypatch.setattr(zips, "MOST_ENTRIES", 1)
    assert "a.zip has over 1 files" in refusal(hall, {})


def test_a_name_that_leads_to_the_gate_is_refused(hall):
    assert "call it something else" in refusal(hall, {"references/_olympiad/index.html": ""})


def test_a_loose_file_is_left_out_with_a_warning_unless_it_is_a_pdf(hall):
    write(hall.folder, {"references/numpy.tar.gz": "", "references/Rules.pdf": "%PDF"})
    assert "references/numpy.tar.gz is left out" in hall("plan").out
    assert "references/numpy.tar.gz is left out" in hall("push").err
    assert listed() == {"Rules": "/Rules/Rules.pdf"}


def test_the_jurys_files_and_a_rounds_tasks_do_not_get_in(hall):
    task = {"tasks/day/t/statement.md": "#", "tasks/day/t/jury/answers/a.csv": "the right answers"}
    copy = {"references/g.zip": zipped(SITE | {"a.txt": "the right answers"})}
    assert "references/g/a.txt is a copy of tasks/day/t/jury" in refusal(hall, task | copy)
    (early := hall.folder / "references/early").symlink_to(hall.folder / "tasks/day/t")
    assert "which seats would see too early" in refusal(hall, {})
    early.unlink()
    hall.push({"references/public.txt": "g/a.txt"})
    assert "g/a.txt" in shelved(hall)


@needs_debians
def test_debians_manual_is_pushed_with_what_it_links_to_and_a_careless_copy_is_explained(hall):
    (manual := hall.folder / "references/python").parent.mkdir()
    shutil.copytree(DEBIANS / "_static", manual / "_static", symlinks=True)
    assert "copy it with `cp -rL`" in refusal(hall, {})
    shutil.rmtree(manual)
    manual.symlink_to(DEBIANS)
    hall.push()
    (title,) = listed()
    assert title == "python " + DEBIANS.resolve().parent.name[6:].removesuffix("-doc")
    assert "jQuery" in (hall.share / "marshal/references/python/_static/jquery.js").read_text()


def test_push_warns_of_each_manual_whose_version_is_not_the_seats(hall, asked):
    options = {"index.html": "", "_static/documentation_options.js": "  VERSION: '1.6.1',\n"}
    manuals = {
        "numpy-html": sphinx("NumPy", "2.3"),
        "pandas": sphinx("pandas", "2.1.4"),
        "deep learning": sphinx("PyTorch", "main (2.8.0a0+git)"),
        "scikit-learn-docs": options,
        "python-3.13-docs-html": SITE,
        "other": sphinx("Something else", "9.9"),
        "rules": SITE,
    }
    write(hall.folder, {f"references/{name}.zip": zipped(it) for name, it in manuals.items()})
    for command in (["push", "--dry-run"], ["push"], ["push"]):
        done = hall(*command)
        assert done.status == 0
        assert [line.partition("references/")[2] for line in done.err.splitlines()] == [
            "deep learning describes torch 2.8, but the seats have 2.9.0+cu128.",
            "pandas describes pandas 2.1, but the seats have 2.10.0.",
            "python-3.13-docs-html describes python 3.13, but the seats have 3.12.",
            "scikit-learn-docs describes scikit-learn 1.6, but the seats have 1.7.2.",
        ]
    assert len(asked) == 2
    assert ", ".join(listed()) == (
        "deep learning 2.8, numpy 2.3, other 9.9, pandas 2.1, python-3.13, rules, scikit-learn 1.6"
    )


def test_a_package_that_the_event_adds_counts_in_place_of_the_images(hall):
    hall.push({"references/numpy.zip": zipped(sphinx("NumPy", "2.3"))})
    (shelf := Shelf()).look()
    lock, wheel = Lock.read(hall.contest.stack_file), {"file": "numpy.whl", "sha256": ""}
    wheels = [Wheel(name="numpy", version="2.4.0", **wheel)]
    lock.packages = LockedPackages(asked="", python="3.12", wheels=wheels)
    (warning,) = other_versions(shelf.references, lock, lock.image.name)
    assert warning.endswith("the seats have 2.4.0.")


def test_a_push_goes_on_when_no_worker_can_say_what_the_seats_have(hall, monkeypatch):
    async def in_the_hall(*_):
        raise OlympiadError("no worker")

    monkeypatch.setattr(image, "in_the_hall", in_the_hall)
    write(hall.folder, {"references/numpy.zip": zipped(sphinx("NumPy", "2.3"))})
    assert "versions were not checked" in hall("push").err
    assert list(listed()) == ["numpy 2.3"]


def test_an_event_with_no_references_asks_no_worker_and_gets_no_lock(hall, asked):
    assert "eferences" not in hall.push({"datasets/a.csv": "1"})
    assert (asked, list(hall.folder.glob("*.lock.json"))) == ([], [])
    assert not (hall.share / "marshal/references").exists()
