"""Reversi engines that speak the Go Text Protocol: `gtp:COMMAND`."""

from sparring.core import InputError, Player, hookimpl

SCHEME = "gtp:"


@hookimpl
def sparring_resolve_bot(name: str, game: str) -> Player | None:
    """The adapter, with the command as its option."""
    if not name.startswith(SCHEME):
        return None
    if game != "reversi":
        raise InputError(f"{name} does not play {game}: use --game reversi.")
    from sparring.plugins.gtp.bot import GtpBot

    return Player(GtpBot, {"command": name.removeprefix(SCHEME)}, seeded=False)
