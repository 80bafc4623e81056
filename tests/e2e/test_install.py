"""The .deb, unpacked under another prefix, as somebody who has no checkout meets it."""

import os
import re
import shutil
import tempfile
from pathlib import Path

import pytest
from conftest import BUILD, REPO, run

NOBODY = 65534


@pytest.fixture(scope="module")
def folder():
    # pytest's own folders are closed to other users.
    with tempfile.TemporaryDirectory(prefix="ibconform-install-") as name:
        os.chmod(name, 0o755)
        yield Path(name)


@pytest.fixture(scope="module")
def deb(folder):
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder, check=True, cwd=folder)
    return next(folder.glob("*.deb"))


@pytest.fixture(scope="module")
def prefix(folder, deb):
    run("dpkg", "-x", deb, folder / "unpacked", check=True)
    return (folder / "unpacked/usr").rename(folder / "prefix")


@pytest.fixture(scope="module")
def helps(prefix):
    program = prefix / "bin/ibconform"
    overview = run(program, "--help", check=True).stdout
    listing = overview.split("\nExample")[0]
    names = re.findall(r"^  ([a-z-]+) ", listing, re.M)
    assert {"run", "snapshot", "lab", "ping"} <= set(names)
    texts = {name: run(program, name, "--help", check=True).stdout for name in names}
    return {"": overview, **texts}


def long_flags(help_text):
    """Those that the command declares; `osmtest` parses its own, and lists them otherwise."""
    declared = help_text.partition("\nOptions:\n")[2]
    return set(re.findall(r"^  (?:-\w,)?(--[\w-]+)", declared, re.M)) - {"--help"}


def test_the_package_only_suggests_a_subnet_manager(deb):
    assert "opensm" in run("dpkg-deb", "-f", deb, "Suggests").stdout
    needs = run("dpkg-deb", "-f", deb, "Depends", "Pre-Depends", "Recommends").stdout
    assert "libibumad" in needs
    assert not re.search("opensm|ibsim|umad2sim", needs)


def test_the_package_carries_schemas_and_the_manual(prefix):
    schemas = {file.name for file in (REPO / "reports/schemas").iterdir()}
    assert {file.name for file in (prefix / "share/ibconform/schemas").iterdir()} == schemas
    assert (prefix / "share/doc/ibconform/docs/guides/install.md").is_file()


def test_the_program_does_not_know_where_it_was_built(prefix):
    for file in (prefix / "bin/ibconform", *(prefix / "lib/ibconform").iterdir()):
        assert bytes(BUILD) not in file.read_bytes(), file


def test_an_ordinary_user_runs_the_lab(folder, prefix):
    shutil.copytree(BUILD / "opensm", folder / "opensm", symlinks=True)
    home = folder / "home"
    home.mkdir()
    home.chmod(0o777)
    user = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.getuid() == 0 else {}
    script = "ibconform snapshot -o before.json && ibconform run --inventory before.json"
    result = run("ibconform", "lab", "--opensm", folder / "opensm/usr/sbin/opensm",
                 "--", "sh", "-c", script, check=True, cwd=home,
                 env={"PATH": f"{prefix}/bin:/usr/bin:/bin", "HOME": str(home)}, **user)
    assert "PASSED" in result.stdout


def test_every_help_has_an_example(helps):
    for name, text in helps.items():
        assert re.search(rf"^Examples?:\n(.*\n)*?.*ibconform {name}", text, re.M), name


def test_the_man_page_has_every_command_and_flag(prefix, helps):
    page = run("man", "--warnings", "-l", prefix / "share/man/man1/ibconform.1", check=True,
               env={**os.environ, "MANWIDTH": "200", "LC_ALL": "C"})
    assert page.stderr == ""
    sections = dict(re.findall(r"^   ([a-z-]+)\n((?:(?: {7}.*)?\n)+)", page.stdout, re.M))
    assert set(sections) == set(helps) - {""}
    assert "--smkey-file" in long_flags(helps["run"])
    for name, section in sections.items():
        assert long_flags(helps[name]) <= set(re.findall(r"--[\w-]+", section))


@pytest.mark.parametrize("line, offered", [
    ("sn", ["snapshot"]),
    ("run --wri", ["--write-rate", "--writes"]),
    ("generate ''", ["bash", "man", "zsh"]),
    ("generate -o ''", []),
])
def test_bash_completes(prefix, line, offered):
    script = (f'source "$0"; COMP_WORDS=(ibconform {line});'
              'COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _ibconform; echo "${COMPREPLY[@]}"')
    result = run("bash", "-c", script, prefix / "share/bash-completion/completions/ibconform")
    assert (sorted(result.stdout.split()), result.stderr) == (offered, "")


def test_zsh_is_given_every_flag(prefix, helps):
    (completion,) = prefix.glob("share/zsh/*/_ibconform")
    script = '_arguments() { print -rl -- "$@" }; words=(ibconform $1 -); CURRENT=3; source $0'
    for name in set(helps) - {""}:
        rules = run("zsh", "-fc", script, completion, name, check=True).stdout
        assert long_flags(helps[name]) <= set(re.findall(r"^\*?(--[\w-]+)\[", rules, re.M))


def test_the_portability_check_sees_a_new_glibc():
    result = run(REPO / "tools/package", "check", BUILD / "ibconform")
    assert result.returncode == 1
    assert "GLIBC_2.34" in result.stderr
