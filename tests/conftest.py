"""Every test that asks for `world` or `repo` gets a scratch home, and is checked for leaks afterwards."""

import pytest

from support.signals import hear_ignored_signals
from support.world import World

# These play long stories, or try what the product's scenarios do on many kinds of repository. `make quick` skips them.
SLOW = (
    *("branches", "budget", "conform", "fakes_clock", "fakes_contracts", "finding", "growth", "hunt", "isolation"),
    *("large_trees", "manual", "mcp", "output", "proof", "random_trees", "released", "repositories", "spares"),
    *("joining", "surroundings", "toy_kind"),
)


def pytest_addoption(parser):
    parser.addoption("--whole", action="store_true", help="run the sweeps and the properties whole, not a sample")
    parser.addoption("--seed", default="1", help="another sample")


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.stem.removeprefix("test_").startswith(SLOW):
            item.add_marker(pytest.mark.slow)


def pytest_sessionstart():
    hear_ignored_signals()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    result = yield
    item.finished = True
    return result


@pytest.fixture
def world(request):
    """An empty world."""
    option, marked = request.config.getoption, request.node.get_closest_marker
    world = World({"sweep": "whole" if option("whole") else "", "seed": option("seed")})
    if marked("untraced"):
        world.stop_tracing()
    yield world
    world.close(finished=getattr(request.node, "finished", False), check_disk=not marked("leaves_litter"))


@pytest.fixture
def repo(world):
    """A world whose source is a repository with one commit."""
    world.make_repository()
    return world


@pytest.fixture
def here(repo):
    """The source, as a workspace."""
    return repo.keeper().workspace(repo.source)


@pytest.fixture
def turn(repo, here):
    """Takes a turn in which a shell line runs. The line is its prompt."""

    def take(line, **ending):
        here.begin_turn(line)
        repo.user(line)
        return here.end_turn(**ending)

    return take
