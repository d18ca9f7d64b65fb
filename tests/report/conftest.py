import shutil

import pytest

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
PATIENCE_MS = 180_000  # Tests wait on conditions, so only a fault or a very busy machine uses this up.


@pytest.fixture(scope="module")
def browser():
    """Real Chromium. It is closed after each module, because Playwright holds the thread's event loop."""
    executable = next(filter(None, map(shutil.which, BROWSERS)), None)
    if executable is None:
        pytest.skip("no Chromium on PATH")
    api = pytest.importorskip("playwright.sync_api")
    with api.sync_playwright() as playwright:
        # Machines without a graphics card draw 3-D figures in software.
        launched = playwright.chromium.launch(
            executable_path=executable, timeout=PATIENCE_MS, args=["--enable-unsafe-swiftshader"]
        )
        yield launched
        launched.close()


@pytest.fixture
def visit(browser):
    """Open a report once it is drawn. The test fails on any console error or network request."""
    pages, faults = [], []

    def open_page(path, theme="light", width=1280):
        page = browser.new_page(viewport={"width": width, "height": 900}, color_scheme=theme, offline=True)
        pages.append(page)
        page.set_default_timeout(PATIENCE_MS)
        local = (path.as_uri(), "data:", "blob:")
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", lambda request: request.url.startswith(local) or faults.append(request.url))
        page.goto(path.as_uri())
        page.wait_for_selector("body[data-ready]")
        return page

    yield open_page
    for page in pages:
        page.close()
    assert faults == []


@pytest.fixture
def show(visit, tmp_path):
    """Write a catalogue's page, and open it from its file."""
    from keeptrack.report.holes import write_holes_report

    def write_and_visit(catalogue, theme="light", width=1280, **options):
        write_holes_report(catalogue, tmp_path / "report.html", overwrite=True, **options)
        return visit(tmp_path / "report.html", theme, width)

    return write_and_visit
