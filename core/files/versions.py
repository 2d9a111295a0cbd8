"""The version of a stored format, and the migrations that bring older files up to it."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeVar

from sparring.core.errors import InputError

T = TypeVar("T")


class FileFormat(NamedTuple):
    """A kind of stored data. Its writer records `version`, and its reader calls `migrate`.

    To change a format, raise `version` and add a migration under the new number.
    """

    name: str
    """What such a file is, in words. Files that record their kind record this, so it is fixed."""
    version: int = 1
    migrations: Mapping[int, Callable[[Any], Any]] = {}
    """Migration N takes the content of version N - 1, and returns the content of version N."""

    def check(self, version: object, source: object) -> int:
        """Return a stored version, or raise an InputError about `source` if it cannot be read."""
        if type(version) is not int or version < 1:
            raise InputError(
                f"{source} needs a version that is a whole number, 1 or more, not {version!r}."
            )
        if version > self.version:
            raise InputError(f"{source} has format {version}: upgrade sparring to read it.")
        if any(step + 1 not in self.migrations for step in range(version, self.version)):
            raise InputError(
                f"{source} has format {version}, which cannot be converted to {self.version}:"
                " make it again, or use the release of sparring that wrote it."
            )
        return version

    def migrate(self, content: T, version: object, source: object) -> T:
        """Check a stored version, and apply each later migration to the content in turn."""
        for step in range(self.check(version, source), self.version):
            content = self.migrations[step + 1](content)
        return content
