"""`help`, and what the man page adds to it."""

import re

import pytest

from conftest import run, run_ibconform


def test_help_is_the_same_as_the_flag():
    overview = run_ibconform("help", check=True).stdout
    assert overview == run_ibconform("--help").stdout
    commands = re.findall(r"^  (\S+)  ", overview.partition("--version")[2], re.M)
    assert {"help", "osmtest", "run"} <= set(commands)
    for command in commands:
        text = run_ibconform("help", command, check=True).stdout
        assert text == run_ibconform(command, "--help").stdout and "Example:" in text


def test_the_commands_are_grouped_by_job():
    bare = run_ibconform()
    assert bare.returncode == 2 and bare.stdout == run_ibconform("help").stdout
    heading = {
        command: group.partition("\n")[0]
        for group in bare.stdout.split("\n\n")
        for command in re.findall(r"^  ([a-z-]+)  ", group, re.M)
    }
    assert heading["snapshot"] == heading["run"] == "Record a fabric and check it:"
    assert heading["rehearse"] == heading["lab"] != heading["run"]


@pytest.mark.parametrize(
    "line, message",
    [
        ("snapshoot", "no such command: snapshoot; did you mean snapshot?"),
        ("frobnicate", "no such command: frobnicate; see ibconform --help"),
        ("run --invntory x", "no such flag: --invntory; did you mean --inventory?"),
        ("run -strict", "no such flag: -strict; did you mean --strict?"),
        ("diff --stirct", "no such flag: --stirct; did you mean --strict?"),
        ("snapshot --sakey=5ec2e7", "no such flag: --sakey; did you mean --smkey?"),
        ("osmtest --invntory x", "no such flag: --invntory; did you mean --inventory?"),
        ("list --frobnicate", "no such flag: --frobnicate; see ibconform help list"),
        ("list -x", "no such flag: -x; see ibconform help list"),
        ("--verison", "no such flag: --verison; did you mean --version?"),
        ("show", "node is required; see ibconform help show"),
    ],
)
def test_a_mistyped_word_gets_the_nearest_one(line, message):
    result = run_ibconform(*line.split())
    assert (result.returncode, result.stderr) == (2, f"ibconform: {message}\n")


def test_help_for_no_command_lists_those_there_are():
    result = run_ibconform("help", "snapshoot")
    assert result.returncode == 2 and "snapshot," in result.stderr


def test_the_man_page_has_the_flags_of_osmtest_and_examples_that_parse():
    source = run_ibconform("generate", "man", check=True).stdout
    page = run("man", "-l", "-", input=source, check=True).stdout
    for flag in re.findall(r"--\w[\w-]+", run_ibconform("osmtest", "--help").stdout):
        assert flag in page.partition("\n   osmtest\n")[2]
    examples = page.partition("\nEXAMPLES\n")[2].partition("\nEXIT STATUS\n")[0]
    lines = re.findall(r"ibconform (\S+)((?:(?!ibconform).)*)", examples.replace("\\\n", ""))
    assert len(lines) > 5
    for command, rest in lines:
        known = run_ibconform("help", command, check=True).stdout
        assert all(flag in known for flag in re.findall(r"--\w[\w-]+", rest)), command
