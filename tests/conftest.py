import inspect

import pytest

SHARE_FIXTURES = ("marts", "report")

# dbt looks up the module of every frame on the stack, many times a build. For the frames that
# start xdist's workers, each look would search all the modules that are loaded.
inspect.modulesbyfile["<string>"] = "__main__"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The slowest files first, so that no process is left running one alone at the end.

    One process takes a whole file, or a whole folder whose files share costly fixtures.
    """
    order = ["test_ui.py", "pipeline", "stack", "test_cycle.py", "report", "marts", "engine"]

    def place(item):
        return next((k for k, name in enumerate(order) if name in item.path.parts[-2:]), len(order))

    items.sort(key=place)
    for item in items:
        folder, file = item.path.parts[-2:]
        item.add_marker(pytest.mark.xdist_group(folder if folder in SHARE_FIXTURES else file))
