"""Paints a drawing without a browser, for videos and for the environments' pictures.

The drawing's own script runs in QuickJS, against recorder.js, and matplotlib's AGG renderer
rasterises what it drew.
"""

import re
import warnings
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib.path
import msgspec
import numpy as np
import quickjs
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.collections import Collection
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D
from numpy.typing import NDArray
from PIL import ImageColor

from sparring.core import Drawing, InputError

Picture = NDArray[np.uint8]
Shape = matplotlib.path.Path
Style = str | dict[str, Any]
"""A CSS colour, or a linear gradient."""
Colour = tuple[float, float, float, float]

_CLEAR = 0.0, 0.0, 0.0, 0.0
_ALIGNMENTS = {"center": 0.5, "right": 1, "end": 1}
_BASELINES = {"top": 0.8, "middle": 0.35, "bottom": -0.2}
"""How far the baseline is below the given point, in sizes of the font."""


class _Painted(NamedTuple):
    shape: Shape
    fill: Colour
    stroke: Colour
    line_width: float


class Canvas:
    """Pictures of one size from one drawing. Only the thread that made it may use it."""

    def __init__(self, drawing: Drawing, size: tuple[int, int], scale: float = 1) -> None:
        """`size` is in pixels, of which one of the script's units takes `scale`."""
        self._name, self._scale = drawing.script.name, scale
        # At 72 dots an inch, a point is a pixel.
        self._renderer = RendererAgg(*size, dpi=72)  # type: ignore[no-untyped-call]
        self._queue: list[_Painted] = []
        self._cap_and_join: list[Any] = ["butt", "miter"]
        # With a single value for `antialiaseds`, a lone shape would be drawn as a marker.
        self._batch: Any = Collection(antialiaseds=[True, True], snap=False)
        self._batch.set_transform(Affine2D().scale(1, -1).translate(0, size[1]))
        self._pixels = np.asarray(self._renderer.buffer_rgba())  # type: ignore[no-untyped-call]
        self._backdrop = self._pixels.copy()
        self._script = quickjs.Context()
        self._script.eval(Path(__file__).with_name("recorder.js").read_text(encoding="utf-8"))
        self._call(self._script.eval, drawing.source())

    def load(self, name: str, *arguments: object) -> None:
        """Get the painter from a function of the script, such as `painter`."""
        self._call(self._script.get("loadPainter"), name, _json(arguments))

    def paint(self, *arguments: object) -> Picture:
        """What the painter draws when it gets these arguments after its context, in RGBA."""
        recording = self._call(self._script.get("recordPicture"), self._scale, _json(arguments))
        self._pixels.view("<u4").fill(0xFF000000)  # opaque black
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

    def _draw(self, coordinates: list[int], commands: list[list[Any]]) -> None:
        points = np.array(coordinates).reshape(-1, 2) / 16
        codes = np.full(len(points), Shape.LINETO)

        @lru_cache(maxsize=1)  # an outlined shape is used twice
        def shape_of(*edges: int) -> Shape:
            for start, end in pairwise(edges):
                if coordinates[start : start + 2] == coordinates[end - 2 : end]:
                    codes[end // 2 - 1] = Shape.CLOSEPOLY
                codes[start // 2] = Shape.MOVETO
            part = slice(edges[0] // 2, edges[-1] // 2)
            return Shape(points[part], codes[part])

        for command in commands:
            match command:
                case "fill", edges, style, alpha:
                    self._add(shape_of(*edges), style, alpha)
                case "stroke", edges, style, alpha, sixteenths, *cap_and_join if sixteenths:
                    if cap_and_join != self._cap_and_join:
                        self._flush()
                        self._cap_and_join = cap_and_join
                    self._add(shape_of(*edges), style, alpha, sixteenths / 16)
                case "text", text, x, y, max_width, matrix, font, align, baseline, style, alpha:
                    shape = _text_shape(text, x, y, max_width, tuple(matrix), font, align, baseline)
                    self._add(shape, style, alpha)
                case "backdrop", _, []:  # its commands come only the first time
                    self._queue.clear()
                    self._pixels[:] = self._backdrop
                case "backdrop", *recording:
                    self._draw(*recording)
                    self._backdrop[:] = self._pixels
        self._flush()

    def _add(self, shape: Shape, style: Style, alpha: float, line_width: float = 0) -> None:
        """Stroke a shape, or without a line's width fill it. Doing many at once is quicker."""
        if isinstance(style, str):
            colour = _rgba(style, alpha)
            fill, stroke = (_CLEAR, colour) if line_width else (colour, _CLEAR)
            self._queue.append(_Painted(shape, fill, stroke, line_width))
            return
        # The renderer has no gradients, so the shape is drawn in white on black, as a mask.
        self._flush()
        under = self._pixels[..., :3].copy()
        self._pixels[..., :3] = 0
        self._add(shape, "white", alpha, line_width)
        self._flush()
        rows, columns = self._pixels[..., 0].nonzero()
        colours = _gradient(style, columns, rows)
        cover = colours[:, 3:] * self._pixels[rows, columns, :1] / 255
        under[rows, columns] = 255 * colours[:, :3] * cover + under[rows, columns] * (1 - cover)
        self._pixels[..., :3] = under

    def _flush(self) -> None:
        if not self._queue:
            return
        shapes, fills, strokes, line_widths = zip(*self._queue, strict=True)
        self._queue.clear()
        batch, (cap, join) = self._batch, self._cap_and_join
        batch.set_paths(shapes)
        batch.set_facecolor(np.array(fills))
        batch.set_edgecolor(np.array(strokes))
        batch.set_linewidth(line_widths)
        batch.set_capstyle(cap.replace("square", "projecting"))
        batch.set_joinstyle(join)
        batch.draw(self._renderer)


def _json(arguments: tuple[object, ...]) -> str:
    return msgspec.json.encode(arguments).decode()


def _gradient(style: dict[str, Any], x: NDArray[Any], y: NDArray[Any]) -> NDArray[Any]:
    """The colour at each of some points."""
    x0, y0, x1, y1 = style["ends"]
    along = ((x - x0) * (x1 - x0) + (y - y0) * (y1 - y0)) / ((x1 - x0) ** 2 + (y1 - y0) ** 2 or 1)
    offsets, colours = zip(*sorted(style["stops"], key=lambda stop: stop[0]), strict=True)
    channels = np.transpose([_rgba(colour, 1) for colour in colours])
    return np.transpose([np.interp(along, offsets, channel) for channel in channels])


@lru_cache(maxsize=1024)
def _rgba(colour: str, alpha: float) -> Colour:
    try:
        red, green, blue, opacity = (*ImageColor.getrgb(colour), 255)[:4]
    except ValueError:
        raise InputError(f"Outside a browser, write {colour} as #rrggbb or #rrggbbaa.") from None
    return red / 255, green / 255, blue / 255, alpha * opacity / 255


@lru_cache(maxsize=1024)
def _text_shape(
    text: str,
    x: float,
    y: float,
    max_width: float,
    matrix: tuple[float, ...],
    css_font: str,
    align: str,
    baseline: str,
) -> Shape:
    """The outline of a text, in the font that comes with matplotlib."""
    if not (text := " ".join(text.split())):
        return Shape(np.empty((0, 2)))
    size = float(match[1]) if (match := re.search(r"([\d.]+)px", css_font)) else 10
    weight = "bold" if re.search(r"bold|[6-9]00 ", css_font) else "normal"
    font = FontProperties(family="DejaVu Sans", weight=weight)
    with warnings.catch_warnings(action="ignore"):  # a letter that it lacks is drawn as a box
        # A pair of dollar signs would start a formula.
        outline = TextPath((0, 0), text.replace("$", r"\$"), size, font, usetex=False)
    width = np.asarray(outline.vertices)[:, 0].max(initial=0)
    squeeze = min(1, max_width / (width or 1))
    left = x - width * squeeze * _ALIGNMENTS.get(align, 0)
    place = Affine2D().scale(squeeze, -1).translate(left, y + _BASELINES.get(baseline, 0) * size)
    return Shape(outline.vertices, outline.codes).transformed(place + Affine2D.from_values(*matrix))
