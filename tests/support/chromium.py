"""A real browser for the tests of pages. It opens files, and no request leaves the machine."""

import shutil
from contextlib import contextmanager

import pytest

SCREEN = {"width": 1280, "height": 720}
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-pings",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]


@contextmanager
def chromium_tab():
    """Keep it for one module only: its running event loop would break others' `asyncio.run`."""
    executable = shutil.which("chromium")
    if not executable:
        pytest.skip("needs chromium on the PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=OFFLINE)
        tab = browser.new_page(viewport=SCREEN, offline=True)
        tab.set_default_timeout(20_000)
        yield tab
        browser.close()


@contextmanager
def watched(tab):
    """Fails on a script's error, or on a request for anything but a file."""
    faults = []

    def on_error(error):
        faults.append(error)

    def on_request(request):
        if not request.url.startswith(("file:", "data:")):
            faults.append(request.url)

    tab.goto("about:blank")
    tab.on("pageerror", on_error)
    tab.on("request", on_request)
    yield tab
    tab.remove_listener("pageerror", on_error)
    tab.remove_listener("request", on_request)
    assert faults == []
