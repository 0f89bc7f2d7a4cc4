"""The rules for the source tree that the import contracts in pyproject.toml cannot state."""

import tomllib
from collections import Counter
from graphlib import TopologicalSorter

import grimp
import pytest

from tests.events import CHECKOUT


@pytest.fixture(scope="module")
def graph():
    return grimp.build_graph("olympiad", cache_dir=None)


def test_no_module_imports_itself_by_way_of_others(graph):
    """Imports inside functions and under TYPE_CHECKING count too."""
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(graph.modules)


def test_every_module_is_in_a_layer(graph):
    """The contract says nothing of a folder that it does not name."""
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())
    layers = project["tool"]["importlinter"]["contracts"][0]["layers"]
    apart = ("runner", "seat")  # They run on the seats' image, and import nothing else of ours.
    named = tuple(f"olympiad.{name}." for name in (*" | ".join(layers).split(" | "), *apart))
    modules = (name for name in graph.modules if not graph.find_children(name))
    assert [name for name in modules if not f"{name}.".startswith(named)] == []


def test_no_folder_has_more_than_twenty_modules(graph):
    modules = (name for name in graph.modules if not graph.find_children(name))
    sizes = Counter(name.rpartition(".")[0] for name in modules)
    assert {folder: size for folder, size in sizes.items() if size > 20} == {}


def test_a_model_of_the_marshal_imports_only_models(graph):
    def is_pure(name):
        return ".model." in f"{name}." or name == "olympiad.marshal.errors"

    models = {name for name in graph.find_descendants("olympiad.marshal") if is_pure(name)}
    imported = {each for name in models for each in graph.find_modules_directly_imported_by(name)}
    assert len(models) > 30
    assert imported <= models
