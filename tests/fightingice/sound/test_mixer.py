"""The mixer, on what the recording does not have: music, odd rates and long loops."""

import math
from random import Random

import numpy as np
import pytest

from sparring.fightingice import Action
from sparring.fightingice.sound import SOUND_NAMES, Generator, Source, Wave, mix, new_bank, pan

NOISE = np.random.default_rng(0).normal(size=(2, 1500)).astype(np.float32)
SILENT = dict.fromkeys(SOUND_NAMES.values(), Wave(np.zeros((1, 1), np.float32), 48_000))


def mixed(bank, frames, sound=0):
    generator, stereo = Generator(), np.ones((frames, 2, 800), np.float32)
    for frame in range(frames):
        generator.frame, generator.fighters[1].sources[0] = frame, Source(sound, frame, 100, 500)
        mix(bank, generator, *stereo[frame])
    return np.hstack(stereo)


def test_gains_follow_the_angle_and_the_distance():
    rng = Random(0)
    places = [(rng.randint(-99, 1099), rng.randint(-99, 699)) for _ in range(200)]
    for x, y in [(480, 320), (0, 320), (960, 320), (480, 640), *places]:
        angle = math.atan2(x - 480, 320 - y)
        if abs(angle) < math.pi / 2:
            angle = np.clip(1.5 * angle, -math.pi / 2, math.pi / 2)
        gain = 1 / (1 + 0.01 * (max(math.hypot(x - 480, y - 320), 1) - 1))
        both, side = 0.5 + 0.0957 * math.cos(angle), math.sin(angle) / 2
        assert pan(x, y) == pytest.approx((gain * (both - side), gain * (both + side)))


@pytest.mark.parametrize("bits", [12, 16])
@pytest.mark.parametrize("rate", [8_000, 44_100, 48_000, 192_000])
def test_a_loop_is_interpolated_in_rounded_steps_and_has_no_gap(rate, bits):
    bank = new_bank({**SILENT, "DASH": Wave(NOISE[:1], rate)}, step_bits=bits)
    places = np.arange(20 * 800) * round(rate / 48_000 * 2**bits) / 2**bits
    mono = np.interp(places, np.arange(1500), NOISE[0], period=1500)
    assert np.allclose(mixed(bank, 20, Action.DASH), np.outer(pan(100, 500), mono), atol=1e-5)


def test_stereo_music_is_not_panned_and_mono_music_is_central():
    looped = 0.6 * np.tile(NOISE, 2)[:, :2400]
    assert np.allclose(mixed(new_bank(SILENT, Wave(NOISE, 48_000)), 3), looped)
    assert np.allclose(mixed(new_bank(SILENT, Wave(NOISE[:1], 48_000)), 3), 0.5957 * looped[0])
