"""The demo shows a pass and a failure, and succeeds only with both."""

import os
import re

from conftest import BUILD, REPO, run

DEMO = REPO / "tools/demo"


def test_a_sound_fabric_passes_and_a_lost_switch_is_named(tmp_path):
    result = run(DEMO, tmp_path, env={**os.environ, "IBCONFORM_BUILD": str(BUILD)}, check=True)

    assert re.findall(r"^(PASSED|FAILED)\b", result.stdout, re.M) == ["PASSED", "FAILED"]
    assert '"edge"' in result.stdout and not re.search("^warning", result.stdout, re.M)
    assert len((result.stdout + result.stderr).splitlines()) <= 40
    assert (tmp_path / "report.html").exists() and not (tmp_path / "key").exists()


def test_the_demo_fails_if_the_loss_goes_unnoticed(tmp_path):
    (tmp_path / "smkey").touch()
    (tmp_path / "ibconform").symlink_to("/bin/true")
    env = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "IBCONFORM_LAB": str(tmp_path)}

    result = run(DEMO, "--in-the-lab", env=env, cwd=tmp_path)

    assert result.returncode == 1 and "expected exit status 1, and got 0" in result.stderr
