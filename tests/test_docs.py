"""The manual's links, and the README's stack file."""

import re

import pytest
import yaml

from olympiad.config.plan.seat_plan import make_plan
from olympiad.config.stack.load import load_event
from tests.events import CHECKOUT

README = (CHECKOUT / "README.md").read_text()
PAGES = sorted([*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/*.md")])


def prose_of(page):
    return re.sub(r"(?s)```.*?```", "", page.read_text())


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose_of(page))
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading_that_exist(page):
    def leads_somewhere(path, anchor):
        target = page.parent / path if path else page
        return target.exists() and (not anchor or anchor in anchors_of(target))

    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose_of(page))
    assert [link for link in links if not leads_somewhere(*link)] == []


def test_the_readme_links_to_every_page():
    assert [page.name for page in CHECKOUT.glob("docs/*.md") if page.name not in README] == []


def test_the_readmes_stack_file_is_the_hall_that_it_describes():
    (text,) = re.findall(r"(?s)```yaml\n(.*?)```", README)
    plan = make_plan(load_event(yaml.safe_load(text)["config"], CHECKOUT))
    assert len(plan.seats) == 66
