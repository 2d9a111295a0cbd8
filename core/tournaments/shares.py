"""What bots report with `Bot.report_shares`, added up over an event."""

import msgspec

from sparring.core.contracts.bot import Share
from sparring.core.store import Store

_decode = msgspec.json.Decoder(dict[str, tuple[int, int]]).decode


def stored_shares(store: Store) -> dict[str, dict[str, Share]]:
    """Each bot's shares by name. A bot that reported none is left out."""
    totals: dict[str, dict[str, Share]] = {}
    for p1, p1_shares, p2, p2_shares in store.query(
        "SELECT p1, p1_shares, p2, p2_shares FROM games WHERE p1_shares || p2_shares != ''"
    ):
        for label, text in (p1, p1_shares), (p2, p2_shares):
            for name, (part, whole) in _decode(text or "{}").items():
                before = totals.setdefault(label, {}).get(name, Share(0, 0))
                totals[label][name] = Share(before.part + part, before.whole + whole)
    return totals
