"""Container images in the format of `docker save`, made from folders."""

import hashlib
import json
import tarfile
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory


def write_image(
    archive: Path, name: str, contents: Mapping[str, Path], config: Mapping[str, object]
) -> None:
    """Write an image.

    `contents` maps each path in the image to the file or folder that goes there.
    """
    with TemporaryDirectory(dir=archive.parent) as temporary:
        folder = Path(temporary)
        with tarfile.open(folder / "layer.tar", "w") as layer:
            for path, source in contents.items():
                layer.add(source, path)
        with (folder / "layer.tar").open("rb") as stream:
            digest = hashlib.file_digest(stream, "sha256").hexdigest()
        rootfs = {"type": "layers", "diff_ids": [f"sha256:{digest}"]}
        image = {"architecture": "amd64", "os": "linux", "config": config, "rootfs": rootfs}
        manifest = [{"Config": "config.json", "RepoTags": [name], "Layers": ["layer.tar"]}]
        (folder / "config.json").write_text(json.dumps(image))
        (folder / "manifest.json").write_text(json.dumps(manifest))
        with tarfile.open(archive, "w") as whole:
            for part in folder.iterdir():
                whole.add(part, part.name)
