"""An emulated machine, for what needs a kernel of its own: NFS, XFS quotas and disks."""

import socket
import subprocess
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from olympiad.lab.commands import run
from tests.lab.debian import new_key, personalise
from tests.waiting import eventually

ADDRESS = "10.0.2.15"
NETWORK = f"[Match]\nName=eth0\n[Network]\nAddress={ADDRESS}/24\nGateway=10.0.2.2\n"


@dataclass
class Emulator:
    folder: Path
    port: int

    def login(self, *more, shared=True):
        """Connections share one login, which is slow to emulate."""
        options = {
            "BatchMode": "yes",
            "ConnectTimeout": 30,
            "ControlMaster": "auto",
            "ControlPath": f"{tempfile.gettempdir()}/olympiad-ssh-%C" if shared else "none",
            "ControlPersist": 60 if shared else "no",
            "IdentityFile": self.folder / "key",
            "LogLevel": "ERROR",
            "Port": self.port,
            "StrictHostKeyChecking": "no",
            "UserKnownHostsFile": "/dev/null",
        }
        flags = [f"-o{name}={value}" for name, value in options.items()]
        return ["ssh", "-F", "/dev/null", *flags, *more, "organiser@127.0.0.1"]

    def ssh(self, command, stdin=""):
        return subprocess.run([*self.login(), command], input=stdin, capture_output=True, text=True)

    def hang_up(self):
        subprocess.run(self.login("-O", "exit"), capture_output=True)

    def attempt(self, script):
        return self.ssh("sudo bash -eus", script)

    def run(self, script):
        done = self.attempt(script)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def reboot(self):
        boot_id = "cat /proc/sys/kernel/random/boot_id"
        before = self.run(boot_id)
        self.attempt("systemctl reboot")

        def is_back():
            self.hang_up()
            return self.attempt(boot_id).stdout.strip() not in ("", before)

        eventually(is_back, seconds=600)
        self.attempt("systemctl is-system-running --wait")


@contextmanager
def boot(folder, debian, blank_disks, conda):
    """`blank_disks` are sizes, from /dev/vdb on. `conda` is the /opt/conda of a seat's image."""
    folder.mkdir()
    run("cp", "-a", debian, root := folder / "root")
    personalise(root, new_key(folder / "key"))
    (root / "etc/systemd/network/eth0.network").write_text(NETWORK)
    (root / "etc/fstab").write_text("/dev/vda / ext4 defaults 0 0")  # No newline, as happens.
    run("mke2fs", "-q", "-t", "ext4", "-d", root, folder / "0.img", "3G")
    for number, size in enumerate(blank_disks, 1):
        run("truncate", "-s", size, folder / f"{number}.img")
    run("mke2fs", "-q", "-t", "ext4", "-L", "conda", "-d", conda, folder / "9.img", "1G")
    with socket.create_server(("127.0.0.1", 0)) as free:
        machine = Emulator(folder, free.getsockname()[1])

    (kernel,), (initrd,) = debian.glob("boot/vmlinuz-*"), debian.glob("boot/initrd.img-*")
    options = "root=/dev/vda rw console=ttyS0 net.ifnames=0 systemd.wants=systemd-networkd.service"
    options += " quiet mitigations=off"
    command = ["setpriv", "--pdeathsig", "KILL", "qemu-system-x86_64", "-m", "1G", "-smp", "2"]
    command += ["-display", "none", "-serial", f"file:{folder}/console"]
    command += ["-kernel", kernel, "-initrd", initrd, "-append", options]
    command += ["-nic", f"user,model=virtio,restrict=on,hostfwd=tcp:127.0.0.1:{machine.port}-:22"]
    for disk in sorted(folder.glob("*.img")):
        command += ["-drive", f"file={disk},format=raw,if=virtio,cache=unsafe"]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL) as qemu:
        try:
            eventually(lambda: machine.attempt("true").returncode == 0, seconds=600)
            yield machine
        finally:
            machine.hang_up()
            qemu.kill()
