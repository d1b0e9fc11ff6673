"""Outside programs that some tests need. Without one they skip, unless SWASHPLATE_REQUIRE_TOOLS=1."""

import os
import shutil
from contextlib import contextmanager

import pytest


def find_tool(*names):
    places = os.pathsep.join([*os.get_exec_path(), "/usr/sbin", "/usr/local/sbin"])
    for name in names:
        if found := shutil.which(name, path=places):
            return found
    reason = f"{names[0]} is not installed"
    if os.environ.get("SWASHPLATE_REQUIRE_TOOLS") == "1":
        pytest.fail(f"{reason}, and SWASHPLATE_REQUIRE_TOOLS=1 forbids skipping")
    pytest.skip(reason)


@contextmanager
def browser_page(**context):
    """Yield a Playwright page in the system's Chromium. Errors in the page's scripts fail the test."""
    from playwright.sync_api import sync_playwright

    chromium = find_tool("chromium", "chromium-browser", "google-chrome")
    errors = []
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        page = browser.new_context(**context).new_page()
        page.on("pageerror", errors.append)
        yield page
    assert not errors
