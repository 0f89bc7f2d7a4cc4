import pytest

pytest.register_assert_rewrite("tests.lab.drills.working")
