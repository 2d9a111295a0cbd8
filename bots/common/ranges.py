"""The check of numeric settings that the trainers share."""

from collections.abc import Mapping

from sparring.core import InputError


def check_ranges(settings: object, ranges: Mapping[str, tuple[float, float]]) -> None:
    """Raise InputError for the first of the named attributes that lies outside its range."""
    for name, (least, most) in ranges.items():
        if not least <= (value := getattr(settings, name)) <= most:
            raise InputError(f"{name} must be from {least:,} to {most:,}, not {value:,}.")
