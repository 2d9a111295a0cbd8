"""Running `sparring play` as a user does, and reading what it stores."""

import csv
import re
import signal
import subprocess
import sys

import pytest

from sparring.core.store import read_store

NAME = "<b>Ada</b>"
posix = pytest.mark.skipif(sys.platform == "win32", reason="it stops the server with a signal")


class PlayCommand:
    """`sparring play` on one folder. A module's tests share it, since it is slow to start."""

    def __init__(self, folder, *arguments):
        self.folder, self._process = folder, None
        self._arguments = [*arguments, "--no-browser", "--name", NAME, "--out", folder]

    def address(self):
        """The page's address. The command is started unless it is running."""
        if not self._process:
            command = [sys.executable, "-P", "-m", "sparring.tools", "play", *self._arguments]
            self._process = subprocess.Popen(command, stdout=subprocess.PIPE, preexec_fn=_listen)
            self._address = re.search(rb"http\S+", self._process.stdout.readline())[0].decode()
        return self._address

    def close(self, by="SIGINT"):
        """Send a signal, on which the command must end well."""
        process, self._process = self._process, None
        if process:
            with process:
                try:
                    process.send_signal(signal.Signals[by])
                    assert process.wait(120) == 0
                finally:
                    process.kill()

    def results(self):
        with read_store(self.folder) as store:
            return [*store.results()]


def _listen():
    for each in signal.SIGINT, signal.SIGHUP:  # a CI may ignore them
        signal.signal(each, signal.SIG_DFL)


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
