"""The round loop's audio. The loop calls it by address, and only if a seat listens."""

from sparring.core.intrinsics import record_at
from sparring.core.jit import compiled
from sparring.core.records import Int64, Record, record
from sparring.fightingice.bot_api.blind_view import BlindView
from sparring.fightingice.rules.state import Fight
from sparring.fightingice.rules.tables import Rules
from sparring.fightingice.sound import Bank, Generator, mix, trigger_sounds


@record
class Hearing(Record):
    """The sounds of a round in progress."""

    heard: BlindView
    """The view of the seat that was asked last. It is first, so it has this record's address."""
    bank: Int64
    """The address of a Bank."""
    generator: Generator


@compiled
def hear(address: int, rules: Rules, before: Fight, after: Fight) -> int:
    """Follow a frame. As on the engines, the audio that bots now get is of the frame before."""
    hearing = record_at(Hearing, address)
    bank, samples = record_at(Bank, hearing.bank), hearing.heard.samples
    mix(bank, hearing.generator, samples[0], samples[1])
    trigger_sounds(rules, bank, before, after, hearing.generator)
    return 0
