"""The unit tests of the pages' JavaScript, which lie beside this file."""

from tests.pages.node import npm


def test_the_scripts_pass_their_unit_tests():
    ran = npm("test", capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    assert " tests 0\n" not in ran.stdout
