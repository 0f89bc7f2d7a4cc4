import json

from olympiad.staff.push.software.image import in_an_archive
from tests.origin import archive, sha256

SITE = "lib/python3.12/site-packages"


def metadata(prefix, name, version, more=""):
    text = f"Name: {name}\nVersion: {version}\n{more}\nName: in the description"
    return {f"{prefix}/{SITE}/{name}-{version}.dist-info/METADATA": text.encode()}


def test_an_archive_gives_the_packages_of_the_first_python_on_its_path(tmp_path):
    blobs = {}

    def blob(content):
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        blobs[f"blobs/sha256/{sha256(data)}"] = data
        return {"digest": f"sha256:{sha256(data)}"}

    extras = 'Provides-Extra: x\nRequires-Dist: a\nRequires-Dist: b; extra == "x"\n'
    first = metadata("opt/conda", "Scikit_Learn", "1.5", extras) | metadata("usr", "system", "1")
    first |= metadata("opt/conda", "odd", "not a version") | metadata("opt/conda", "gone", "1")
    second = metadata("opt/conda", "new", "2") | {f"opt/conda/{SITE}/.wh.gone-1.dist-info": b""}
    config = {"config": {"Env": ["PATH=/usr/local/bin:/opt/conda/bin:/usr/bin"]}}
    layers = [blob(archive(each, "w:gz")) for each in (first, second)]
    ours = blob({"config": blob(config), "layers": layers}) | {
        "platform": {"architecture": "amd64"}
    }
    listing = blob({"manifests": [{"platform": {"architecture": "arm64"}}, ours]})
    index = {"index.json": json.dumps({"manifests": [listing]}).encode()}
    (file := tmp_path / "image.tar").write_bytes(archive(index | blobs, "w"))

    assert in_an_archive(file, "a").model_dump(exclude_defaults=True) == {
        "name": "a",
        "python": "3.12",
        "packages": {
            "new": {"version": "2", "needs": []},
            "scikit-learn": {
                "version": "1.5",
                "extras": ["x"],
                "requires": ['b; extra == "x"'],
                "needs": ["a"],
            },
        },
    }
