"""Records what OpenSM answers to a program in the lab; see tests/kernel/recorder.cpp."""

from conftest import BUILD

HELPERS = BUILD / "tests" / "kernel"


def record(lab, folder, *argv):
    """Runs the command in `folder`, and leaves the recording there."""
    folder.mkdir(exist_ok=True)
    return lab.run(*argv, cwd=folder, env={
        "RECORDING": str(folder),
        "LD_PRELOAD": f"{HELPERS}/recorder.so:{lab.env['LD_PRELOAD']}",
        "PATH": f"{HELPERS}:{lab.env['PATH']}",
    })
