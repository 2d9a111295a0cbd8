"""Which sounds a game has, as plain data. They are loaded only when a bot listens."""

import msgspec

OWN, OFFICIAL = "own", "official"


class SoundChoice(msgspec.Struct, frozen=True):
    """A sound set and its music."""

    source: str = OWN
    """OWN, OFFICIAL or a folder."""
    digest: str = ""
    """What the files held when they were chosen, or empty if that is not known."""
    music: int | None = None
    """The seed of music of our own, which replaces the set's."""
