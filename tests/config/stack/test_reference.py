from importlib.resources import files

import pytest
import yaml
from jsonschema import Draft202012Validator

from olympiad.config.stack import reference
from olympiad.config.stack.load import load_event
from tests.events import CHECKOUT, venue

SCHEMA = Draft202012Validator(reference.json_schema())


def test_the_page_is_what_the_models_say():
    page = (CHECKOUT / "docs/settings.md").read_text()
    assert page == reference.markdown(), "run: bin/olympiad settings >docs/settings.md"


def test_a_new_stack_file_is_valid_with_its_examples_too():
    text = (files("olympiad.deploy.engine") / "stack.yaml").read_text()
    uncommented = text.replace("  # olympiad:", "  olympiad:").replace("  #   ", "    ")
    for document in map(yaml.safe_load, (text, uncommented)):
        SCHEMA.validate(document)
        event = load_event(document["config"], CHECKOUT)
    assert event.roles["jury"].internet


@pytest.mark.parametrize(
    ("changes", "valid"),
    [
        ({"seats.pool": "a100", "seats.cpu": "500m", "storage": {"hostPath": "/x/y"}}, True),
        ({"seats.memroy": "1Gi"}, False),
        ({"seats.count": 0}, False),
        ({"seatz": {}}, False),
        ({"pools.a100.gpu.driver": "mine"}, False),
    ],
)
def test_an_editor_can_tell(changes, valid):
    assert SCHEMA.is_valid({"config": venue(changes)}) == valid
