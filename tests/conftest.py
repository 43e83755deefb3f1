def pytest_collection_modifyitems(items):
    """The slowest files first, so that no process is left running one alone at the end."""
    order = ["test_ui.py", "pipeline", "report", "marts", "engine"]

    def place(item):
        return next((k for k, name in enumerate(order) if name in item.path.parts[-2:]), len(order))

    items.sort(key=place)
