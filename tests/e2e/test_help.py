"""`help`, and what the man page adds to it."""

import re

from conftest import run, run_ibconform


def test_help_is_the_same_as_the_flag():
    overview = run_ibconform("help", check=True).stdout
    assert overview == run_ibconform("--help").stdout
    commands = re.findall(r"^  (\S+)  ", overview.partition("Subcommands:")[2], re.M)
    assert {"help", "osmtest", "run"} <= set(commands)
    for command in commands:
        text = run_ibconform("help", command, check=True).stdout
        assert text == run_ibconform(command, "--help").stdout and "Example:" in text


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
