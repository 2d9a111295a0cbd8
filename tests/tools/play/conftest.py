"""The page on which a module's tests play. A new one for each would cost more than most tests."""

import pytest


@pytest.fixture(scope="module")
def window(browser):
    with browser.new_context() as context:
        context.set_default_timeout(120_000)
        context.on("dialog", lambda dialog: dialog.accept())
        yield context.new_page()


@pytest.fixture
def page(window):
    """It accepts dialogs, and its scripts must not fail."""
    errors = []
    window.on("pageerror", lambda error: errors.append(error))
    window.set_viewport_size({"width": 360, "height": 640})
    window.emulate_media(reduced_motion="reduce")
    yield window
    assert not errors
