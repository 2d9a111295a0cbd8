"""A frame's audio as pyftg's classes. Each field is computed when it is first read."""

from functools import cached_property

import numpy as np
from pyftg.models.audio_data import AudioData
from pyftg.models.fft_data import FFTData

from sparring.fightingice import BlindView
from sparring.fightingice.sound import FRAME_SAMPLES
from sparring.fightingice.sound.wire import RAW_SHAPE, Floats, fft_of, mel_of


class Audio(AudioData):  # type: ignore[misc]
    """What engines 7.x send."""

    def __init__(self, heard: BlindView | None = None) -> None:
        """Without a view, it is silence."""
        self._heard = heard

    @cached_property
    def raw_data_bytes(self) -> bytes:
        """The raw rows."""
        return self._rows().tobytes()

    @cached_property
    def fft_data(self) -> list[FFTData]:
        """Each row's spectrum."""
        spectra = fft_of(self._rows()) + 0  # the engine's silence has no negative zeros
        return [FFTData(real.tobytes(), other.tobytes()) for real, other in spectra]

    @cached_property
    def spectrogram_data_bytes(self) -> bytes:
        """Each row's mel power."""
        return mel_of(self._rows()).tobytes()

    def _rows(self) -> Floats:
        return self._heard.raw if self._heard else np.zeros(RAW_SHAPE, np.float32)


class TrueChannels(Audio):
    """What the engines sent up to pyftg 2.0, when the two rows were left and right."""

    def _rows(self) -> Floats:
        rows = np.zeros(RAW_SHAPE, np.float32)
        if self._heard:
            rows[:, :FRAME_SAMPLES] = self._heard.stereo
        return rows
