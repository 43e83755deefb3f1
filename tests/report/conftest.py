import shutil

import pytest
from playwright.sync_api import sync_playwright
from tests.pipeline.support import truecast
from tests.report.support import HOURS, readings

FLAGS = "--id site --id model --tier-column band --timezone Europe/Berlin --horizon 6 --origins 3"
MODELS = "--preset fast --models theta --diagnose theta --overage-cost 1 --underage-cost 3"


@pytest.fixture(scope="session")
def published(tmp_path_factory):
    """A warehouse after two deliveries, and what the second run printed."""
    folder = tmp_path_factory.mktemp("report")
    file, warehouse = folder / "meters.csv", folder / "warehouse"
    for hours in len(HOURS) - 6, len(HOURS):
        readings(hours).to_csv(file, index=False)
        outcome = truecast("run", file, "--warehouse", warehouse, *f"{FLAGS} {MODELS}".split())
        assert outcome.status == 0, outcome.err
    return warehouse, outcome.out


@pytest.fixture
def warehouse(published):
    return published[0]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(browser):
    """Opens a file on a phone. It may ask for nothing else, raise no error and not spill over."""
    page = browser.new_page(viewport={"width": 360, "height": 740}, offline=True)
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: errors.append(message.text))

    def open_file(path):
        requests.clear()
        page.goto(path.as_uri())
        assert requests == [path.as_uri()]
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert not page.locator("img, td > i:not(.meter), h3 > *").count()
        assert not {"None", "nan", "nan%", "inf"} & set(page.inner_text("body").split())
        return page

    yield open_file
    page.close()
    assert not errors
