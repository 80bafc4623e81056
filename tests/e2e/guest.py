"""Runs shell scripts under Debian's kernel, in a QEMU guest with soft-RoCE and no network."""

import json
import re
import shutil
import subprocess
import tarfile
from pathlib import Path

INIT = Path(__file__).resolve().parents[1] / "kernel" / "init"
# In the order of loading. Nothing pulls in crc32_generic, though rdma_rxe needs it.
MODULES = """crc32_generic dummy udp_tunnel ip6_udp_tunnel ib_core ib_uverbs rdma_rxe ib_umad
configfs ib_cm iw_cm rdma_cm rdma_ucm""".split()
QEMU = """qemu-system-x86_64 -accel tcg -cpu max -smp 1 -m 512 -nic none -nodefaults -display none
-no-reboot -serial stdio""".split()


class Outcome:
    """What one script left in its folder."""

    def __init__(self, folder):
        self.folder = folder
        self.status = int(self.text("status"))
        self.output = self.text("output")

    def text(self, name):
        return (self.folder / name).read_text()

    def json(self, name="results.json"):
        return json.loads(self.text(name))


class Guest:
    def __init__(self, folder, unpacked):
        kernels = sorted(unpacked.glob("boot/vmlinuz-*"))
        assert kernels, f"no kernel in {unpacked}: see tools/packages/unpack.txt"
        self.kernel = kernels[-1]
        self.folder = folder
        self.root = folder / "root"
        for name in ("proc", "sys", "dev", "modules", "scenarios"):
            (self.root / name).mkdir(parents=True)
        self.add(INIT, "init")
        self.add(unpacked / "bin/busybox", "bin/busybox")
        (self.root / "bin/sh").symlink_to("busybox")
        self.add_program(unpacked / "usr/bin/rping")
        self.add_program(Path("/usr/bin/rdma"))
        self._add_modules(unpacked / "lib/modules" / self.kernel.name.removeprefix("vmlinuz-"))
        # These are opened at run time, so ldd does not list them.
        self.add(Path("/etc/libibverbs.d/rxe.driver"))
        self.add(next(Path("/usr/lib").glob("*/libibverbs/librxe-rdmav*.so")))

    def add(self, file, place=None):
        target = self.root / (place or file.relative_to("/"))
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, target)

    def add_program(self, program):
        self.add(program, f"usr/bin/{program.name}")
        libraries = subprocess.check_output(["ldd", program], text=True)
        for library in re.findall(r"(/\S+) \(0x", libraries):
            self.add(Path(library))

    def _add_modules(self, folder):
        files = {file.name.split(".")[0]: file for file in folder.rglob("*.ko*")}
        for number, name in enumerate(MODULES):
            self.add(files[name], f"modules/{number:02}-{files[name].name}")

    def run(self, scripts):
        """Boots once, runs the scripts in order, and returns an Outcome for each name."""
        for number, (name, script) in enumerate(scripts.items()):
            (self.root / "scenarios" / f"{number:03}-{name}").write_text(script + "\n")
        image, archive = self.folder / "initrd", self.folder / "results.tar.gz"
        self.root.chmod(0o755)
        names = "\n".join(str(file.relative_to(self.root)) for file in sorted(self.root.rglob("*")))
        subprocess.run(["cpio", "--quiet", "-o", "-H", "newc", "-R", "0:0", "-O", image],
                       cwd=self.root, input=names, text=True, check=True)
        subprocess.run([*QEMU, "-serial", f"file:{archive}", "-kernel", self.kernel,
                        "-initrd", image, "-append", "console=ttyS0 quiet panic=-1"],
                       stdin=subprocess.DEVNULL, timeout=1100, check=True)
        image.unlink()
        shutil.rmtree(self.root)
        with tarfile.open(archive) as results:
            results.extractall(self.folder / "results")
        return {name: Outcome(self.folder / "results" / name) for name in scripts}
