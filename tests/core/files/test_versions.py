import pytest

from sparring.core import InputError
from sparring.core.store import FileFormat

# Out of order, since only their numbers count.
NOTES = FileFormat(
    "notes", 4, {4: lambda it: it + "4", 2: lambda it: it + "2", 3: lambda it: it + "3"}
)


@pytest.mark.parametrize(("version", "migrated"), [(1, "-234"), (2, "-34"), (3, "-4"), (4, "-")])
def test_each_later_migration_is_applied_in_turn(version, migrated):
    assert NOTES.migrate("-", version, "a.txt") == migrated


@pytest.mark.parametrize("version", [5, 10**30])
def test_a_later_version_is_refused(version):
    with pytest.raises(InputError, match=f"a.txt has format {version}: upgrade sparring"):
        NOTES.migrate("-", version, "a.txt")


@pytest.mark.parametrize("version", [0, -1, "1", 1.0, True, None, [1]])
def test_a_nonsensical_version_is_refused(version):
    with pytest.raises(InputError, match=r"a\.txt needs a version that is a whole number"):
        NOTES.migrate("-", version, "a.txt")


def test_a_gap_in_the_migrations_is_refused_before_any_is_applied():
    applied = []
    gapped = FileFormat("notes", 4, {2: applied.append, 4: lambda it: it + "4"})
    with pytest.raises(InputError, match="format 1, which cannot be converted to 4"):
        gapped.migrate("-", 1, "a.txt")
    assert not applied
    assert gapped.migrate("-", 3, "a.txt") == "-4"
