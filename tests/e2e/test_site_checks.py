"""The program that is built with examples/site-checks."""

from conftest import BUILD, Lab, run, run_ibconform

PROGRAM = BUILD / "tests/ibconform-site"
CHECK = "site.standby"


def test_only_that_program_lists_the_check_and_explains_it():
    assert CHECK in run(PROGRAM, "list", check=True).stdout
    assert "systemctl start opensm" in run(PROGRAM, "explain", CHECK, check=True).stdout
    assert run_ibconform("explain", CHECK).returncode == 2


def test_the_check_passes_with_a_standby():
    with Lab("--fabric", "standby") as lab:
        lab.run(PROGRAM, "run", "--filter", CHECK, check=True)


def test_the_check_fails_without_one_and_gives_its_own_advice():
    with Lab("--fabric", "plain") as lab:
        result = lab.run(PROGRAM, "run", "--filter", CHECK)
    assert result.returncode == 1 and "systemctl start opensm" in " ".join(result.stdout.split())
