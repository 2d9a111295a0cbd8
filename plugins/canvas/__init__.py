"""Paints a drawing without a browser, for videos and for the environments' pictures.

The drawing's own script runs in QuickJS, against recorder.js, and AGG rasterises what it drew.
"""

import re
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import celiagg as agg
import msgspec
import numpy as np
import quickjs
from numpy.typing import NDArray
from PIL import ImageColor

from sparring.core import Drawing, InputError

Picture = NDArray[np.uint8]
Style = str | dict[str, Any]
"""A CSS colour, or a linear gradient."""
Command = list[Any]

_IN_PLACE = agg.Transform()
_FILL = agg.GraphicsState(drawing_mode=agg.DrawingMode.DrawFill)
_CAPS = {it.name.removeprefix("Cap").lower(): it for it in agg.LineCap}
_JOINS = {it.name.removeprefix("Join").lower(): it for it in agg.LineJoin}
_ALIGNMENTS = {"center": 0.5, "right": 1, "end": 1}
_BASELINES = {"top": 0.8, "middle": 0.35, "bottom": -0.2}
"""How far the baseline is below the given point, in sizes of the font."""


class Canvas:
    """Pictures of one size from one drawing. Only the thread that made it may use it."""

    def __init__(self, drawing: Drawing, size: tuple[int, int], scale: float = 1) -> None:
        """`size` is in pixels, of which one of the script's units takes `scale`."""
        self._name, self._scale = drawing.script.name, scale
        self._pixels: Picture = np.zeros((size[1], size[0], 3), np.uint8)
        self._backdrop = self._pixels.copy()
        self._fonts = agg.FontCache()
        self._agg = agg.CanvasRGB24(self._pixels, font_cache=self._fonts)
        self._script = quickjs.Context()
        self._script.eval(Path(__file__).with_name("recorder.js").read_text(encoding="utf-8"))
        self._call(self._script.eval, drawing.source())

    def load(self, name: str, *arguments: object) -> None:
        """Get the painter from a function of the script, such as `painter`."""
        self._call(self._script.get("loadPainter"), name, _json(arguments))

    def paint(self, *arguments: object) -> Picture:
        """What the painter draws when it gets these arguments after its context."""
        recording = self._call(self._script.get("recordPicture"), self._scale, _json(arguments))
        self._pixels.fill(0)
        self._draw(*msgspec.json.decode(recording))
        return self._pixels.copy()

    def _call(self, function: Any, *arguments: object) -> Any:
        try:
            return function(*arguments)
        except quickjs.JSException as error:
            raise InputError(
                f"{self._name} fails outside a browser, where only a part of the canvas exists:"
                f" {str(error).rstrip()}"
            ) from None

    def _draw(self, coordinates: list[int], commands: list[Command]) -> None:
        points = np.array(coordinates).reshape(-1, 2) / 16

        @lru_cache(maxsize=1)  # an outlined shape is used twice
        def path_of(*edges: int) -> Any:
            path = agg.Path()
            for start, end in pairwise(edges):
                path.lines(points[start // 2 : end // 2])
                if coordinates[start : start + 2] == coordinates[end - 2 : end]:
                    path.close()
            return path

        for command in commands:
            match command:
                case "fill", edges, style, alpha:
                    paint = _paint(style, alpha)
                    self._agg.draw_shape(path_of(*edges), _IN_PLACE, _FILL, fill=paint)
                case "stroke", edges, style, alpha, *pen:
                    paint = _paint(style, alpha)
                    self._agg.draw_shape(path_of(*edges), _IN_PLACE, _pen(*pen), stroke=paint)
                case "text", *arguments:
                    self._draw_text(*arguments)
                case "backdrop", _, []:  # its commands come only the first time
                    self._pixels[:] = self._backdrop
                case "backdrop", *recording:
                    self._draw(*recording)
                    self._backdrop[:] = self._pixels

    def _draw_text(
        self,
        text: str,
        x: float,
        y: float,
        max_width: float,
        matrix: list[float],
        css: str,
        align: str,
        baseline: str,
        style: Style,
        alpha: float,
    ) -> None:
        font, is_bold = _font(css)
        width = self._fonts.width(font, text)
        squeeze = min(1, max_width / (width or 1))
        left = x - width * squeeze * _ALIGNMENTS.get(align, 0)
        # There is one weight of the font, so bold text is drawn several times side by side.
        for offset in (-0.025, 0, 0.025) if is_bold else (0,):
            place = agg.Transform(*matrix)
            place.translate(
                left + offset * font.height, y + _BASELINES.get(baseline, 0) * font.height
            )
            place.scale(squeeze, 1)
            self._agg.draw_text(text, font, place, _FILL, fill=_paint(style, alpha))


def _json(arguments: tuple[object, ...]) -> str:
    return msgspec.json.encode(arguments).decode()


def _paint(style: Style, alpha: float) -> Any:
    if isinstance(style, str):
        return _solid(style, alpha)
    stops = [(offset, *_rgba(colour, alpha)) for offset, colour in style["stops"]]
    return agg.LinearGradientPaint(
        *style["ends"], stops, agg.GradientSpread.SpreadPad, agg.GradientUnits.UserSpace
    )


@lru_cache(maxsize=1024)
def _solid(colour: str, alpha: float) -> Any:
    return agg.SolidPaint(*_rgba(colour, alpha))


def _rgba(colour: str, alpha: float) -> tuple[float, ...]:
    try:
        *rgb, opacity = (*ImageColor.getrgb(colour), 255)[:4]
    except ValueError:
        raise InputError(f"Outside a browser, write {colour} as #rrggbb or #rrggbbaa.") from None
    return *(it / 255 for it in rgb), alpha * opacity / 255


@lru_cache(maxsize=1024)
def _pen(sixteenths: int, cap: str, join: str) -> Any:
    mode = agg.DrawingMode.DrawStroke
    return agg.GraphicsState(
        drawing_mode=mode, line_width=sixteenths / 16, line_cap=_CAPS[cap], line_join=_JOINS[join]
    )


@cache
def _font(css: str) -> tuple[Any, bool]:
    """The font that comes with celiagg, at the size of a CSS font, and whether that is bold."""
    size = re.search(r"([\d.]+)px", css)
    with agg.example_font() as name:
        return agg.Font(name, float(size[1]) if size else 10), bool(
            re.search(r"bold|[6-9]00 ", css)
        )
