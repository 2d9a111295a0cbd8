"""Running `sparring play` as a user does, and reading what it stores."""

import csv
import re
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

NAME = "<b>Ada</b>"
posix = pytest.mark.skipif(sys.platform == "win32", reason="it stops the server with a signal")


@contextmanager
def playing(folder, *arguments, stop="SIGINT"):
    """Give the page's address. The server must end well on the signal `stop`."""
    command = [sys.executable, "-P", "-m", "sparring.tools", "play", "--no-browser", *arguments]
    stop = signal.Signals[stop]
    with subprocess.Popen(
        [*command, "--name", NAME, "--out", folder],
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL),  # a CI may ignore it
    ) as process:
        try:
            yield re.search(r"http\S+", process.stdout.readline())[0]
            process.send_signal(stop)
            assert process.wait(120) == 0
        finally:
            process.kill()


def visit(page, address, width):
    """A narrow page is dark and a wide one light, so that both schemes are checked."""
    page.set_viewport_size({"width": width, "height": 640})
    page.emulate_media(color_scheme="dark" if width < 600 else "light")
    page.goto(address)


def activate(page, selector, by):
    """Press a button, by "pointer" or by "keyboard" alone."""
    if by == "pointer":
        return page.click(selector)
    for _ in range(12):
        if page.locator(selector).evaluate("it => it === document.activeElement"):
            return page.keyboard.press("Enter")
        page.keyboard.press("Tab")
    raise AssertionError(f"Tab does not reach {selector}.")


def fits_width(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def rows_in(file):
    with file.open(encoding="utf-8", newline="") as text:
        return list(csv.DictReader(text))
