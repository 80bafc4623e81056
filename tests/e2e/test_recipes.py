"""The manual's recipes, under the real Slurm and through actionlint."""

import json
import re
import shutil
import sys

import pytest
import slurm_cluster
from conftest import BUILD, PROGRAM, REPO, run

NODES = [f"host0000{number}" for number in range(2, 6)]
UNPLUGGED = NODES[1]


def recipe(page, holding):
    blocks = re.findall(r"```\w+\n(.*?)```", (REPO / "docs/guides" / page).read_text(), re.DOTALL)
    (block,) = (block for block in blocks if holding in block)
    return block


def test_the_many_hosts_recipe_under_slurm(tmp_path_factory):
    # A short path, since Slurm's sockets go there.
    folder = tmp_path_factory.mktemp("s")
    script = recipe("multi-host.md", "srun ")
    script = script.replace("node[001-512]", "host[00002-00005]").replace("/shared/", "")
    script = script.replace("0x8001", "0xffff").replace("--html", "--json merged.json --html")
    cluster = [sys.executable, "-B", slurm_cluster.__file__, BUILD / "unpacked",
               f"ibconform lab-control unplug {UNPLUGGED}\n{script}", *NODES]
    result = run(*slurm_cluster.isolated(PROGRAM, "lab", "--fat-tree", 6, "--", *cluster),
                 cwd=folder)
    assert result.returncode == 3, result.stdout + result.stderr

    # The host that fails at once must not end the others.
    hosts = json.loads((folder / "merged.json").read_text())["hosts"]
    assert hosts["reported"] == NODES and hosts["missing"] == []
    assert {host for group in hosts["groups"] for host in group["hosts"]} == {UNPLUGGED}


@pytest.fixture(scope="module")
def actionlint():
    program = shutil.which("actionlint") or BUILD / "actionlint/bin/actionlint"
    if not shutil.which(program):
        if not shutil.which("micromamba"):
            pytest.skip("needs actionlint, or micromamba to install it")
        run("micromamba", "create", "--yes", "--prefix", BUILD / "actionlint",
            "--channel", "conda-forge", "actionlint", check=True)
    return program


def test_the_github_recipe_passes_actionlint(actionlint, tmp_path):
    workflow = recipe("ci.md", "runs-on:")
    (tmp_path / "labels.yaml").write_text(recipe("ci.md", "self-hosted-runner:"))
    lint = (actionlint, "-config-file", tmp_path / "labels.yaml", "-")
    run(*lint, input=workflow, check=True)
    assert run(*lint, input=workflow.replace("cancelled()", "canceled()")).returncode == 1
