"""Small real wheels, and a package index on the loopback that serves them."""

import hashlib
import threading
import zipfile
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer


def wheel(folder, name, version, *requires, tag="py3-none-any", code=""):
    stem, info = f"{name}-{version}", f"{name}-{version}.dist-info"
    fields = [f"Name: {name}", f"Version: {version}", *(f"Requires-Dist: {r}" for r in requires)]
    files = {
        f"{name}/__init__.py": f"VERSION = '{version}'\ndef main(): print('ran {name}')\n{code}",
        f"{info}/METADATA": "\n".join(["Metadata-Version: 2.1", *fields, ""]),
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n",
        f"{info}/entry_points.txt": f"[console_scripts]\nrun-{name} = {name}:main\n",
    }
    files[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in (*files, f"{info}/RECORD"))
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(file := folder / f"{stem}-{tag}.whl", "w") as archive:
        for path, text in files.items():
            archive.writestr(path, text)
    return file


class Index:
    def __init__(self, folder, url):
        self.folder, self.url = folder, url

    def publish(self, name, *details, **more):
        wheel(self.folder / name, name, *details, **more)
        links = (
            f'<a href="{f.name}#sha256={hashlib.sha256(f.read_bytes()).hexdigest()}">{f.name}</a>'
            for f in (self.folder / name).glob("*.whl")
        )
        (self.folder / name / "index.html").write_text("".join(links))


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def package_index(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield Index(folder, f"http://127.0.0.1:{server.server_port}/")
        finally:
            server.shutdown()
