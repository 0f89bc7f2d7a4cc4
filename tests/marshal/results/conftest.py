from tests.marshal.grading.conftest import contest, fake_api, graded, hall  # noqa: F401
