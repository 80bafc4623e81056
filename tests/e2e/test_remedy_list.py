"""No advice to change the SM's files is without a test that follows it."""

import ast
import re

from conftest import REPO

# Adjacent C++ string literals, and the field that they are given to.
STRINGS = re.compile(r'(?:\.(\w+) =\s*)?((?:"(?:[^"\\\n]|\\.)*"\s*)+)')
OF_THE_SM = re.compile(r"opensm\.conf|partition file|SM's options|QoS policy|guid2lid"
                       r"|`[a-z0-9]+_[\w*]+( \w+)?`|\bsm_key\b")
CHANGES = re.compile(r"(^|[,:;] | and | or )(add|change|copy|correct|delete|give|keep|leave|"
                     r"list .* as|lower|map|put|raise|remove|set|take|turn|write)\b", re.IGNORECASE)


def changes_in(source):
    """The sentences that tell the reader to change one of the SM's files."""
    for field, literals in STRINGS.findall(re.sub(r"^\s*//.*", "", source, flags=re.MULTILINE)):
        text = "".join(re.findall(r'"((?:[^"\\]|\\.)*)"', literals))
        if field not in ("why", "statement", "sentence"):
            for sentence in re.split(r"(?<=\.) ", text):
                if OF_THE_SM.search(sentence) and CHANGES.search(sentence):
                    yield sentence


def words_that_tests_follow():
    return {argument.value for path in (REPO / "tests/e2e").glob("test_*.py")
            for node in ast.walk(ast.parse(path.read_text()))
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "cures"
            for argument in node.args}


def test_each_change_that_is_advised_is_followed_in_a_test():
    followed = words_that_tests_follow()
    advised = {sentence for folder in ("harness", "suites")
               for path in (REPO / folder).rglob("*.[ch]*")
               for sentence in changes_in(path.read_text())}
    assert len(advised) > 15
    assert not {each for each in advised if not any(words in each for words in followed)}


def test_a_change_is_told_from_a_look():
    source = '''{.why = "Set `a_b` in opensm.conf.", .remedy = "Look at `lmc` in opensm.conf. If "
                 "it is high, set `part_enforce off`."}'''
    assert list(changes_in(source)) == ["If it is high, set `part_enforce off`."]
