// Paints positions: the discs, the last move, and where the next may go. `boardPainter` paints
// any one board, and `painter` those of a film, under the players' names.

const DISCS = { X: "#16181d", O: "#f4f4f0" };
const [FRAME, FELT, PLAYED, TO_MOVE] = ["#2b3345", "#1f8a5b", "#ff4d6d", "#fde047"];
const [LEFT, TOP, SIDE] = [36, 96, 528];

function drawDisc(context, x, y, radius, colour) {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  context.fillStyle = colour;
  context.fill();
}

function boardPainter(side) {
  return (context, { rows, seat, played, legal }) => {
    const cell = side / rows.length;
    rows.forEach((marks, row) => [...marks].forEach((mark, column) => {
      const [x, y] = [(column + 0.5) * cell, (row + 0.5) * cell];
      const square = "abcdefgh"[column] + (row + 1);
      context.fillStyle = FELT;
      context.fillRect(x - cell / 2 + 1, y - cell / 2 + 1, cell - 2, cell - 2);
      if (mark in DISCS) {
        drawDisc(context, x, y + 2, cell * 0.4, "#00000050");
        drawDisc(context, x, y, cell * 0.4, DISCS[mark]);
      }
      if (legal.includes(square)) drawDisc(context, x, y, cell * 0.1, `${DISCS["XO"[seat]]}70`);
      if (square === played) drawDisc(context, x, y, cell * 0.09, PLAYED);
    }));
  };
}

function painter(boards, labels) {
  const drawBoard = boardPainter(SIDE);
  const size = boards[0].rows.length;
  const counts = [..."XO"].map((mark) => boards.map(({ rows }) => rows.join("").split(mark).length - 1));
  const corners = [1, size].flatMap((row) => [`a${row}`, "abcdefgh"[size - 1] + row]);

  // A file of games has no `result`, so there the discs decide.
  function ending(ply, result, names = labels) {
    if (ply < boards.length - 1) return null;
    if (!result && boards[ply].legal.length) return ["The recording ends here"];
    return resultLines(result ?? { scores: counts.map((each) => each[ply]) }, names);
  }

  function paint(context, ply, { result, compact } = {}) {
    const { seat, played, legal } = boards[ply];
    const [cell, small, large] = [SIDE / size, ...(compact ? [24, 26] : [16, 20])];
    const write = (text, x, y, height, colour, align = "center", maxWidth = 190) => {
      context.font = `600 ${height}px system-ui, sans-serif`;
      context.fillStyle = colour;
      context.textAlign = align;
      context.textBaseline = "middle";
      context.fillText(text, x, y, maxWidth);
    };

    context.fillStyle = FRAME;
    context.fillRect(0, 0, 2 * LEFT + SIDE, TOP + SIDE + LEFT);
    for (let line = 0; line < size; line++) {
      write(line + 1, LEFT / 2, TOP + (line + 0.5) * cell, small, "#b4bfd1");
      write("abcdefgh"[line], LEFT + (line + 0.5) * cell, TOP + SIDE + LEFT / 2, small, "#b4bfd1");
    }
    context.translate(LEFT, TOP);
    drawBoard(context, boards[ply]);
    context.translate(-LEFT, -TOP);

    const names = shortNames(labels, compact ? 14 : 20);
    const lines = ending(ply, result, names);
    names.forEach((name, side) => {
      const at = (offset) => (side ? LEFT + SIDE - offset : LEFT + offset);
      if (side === seat && legal.length) drawDisc(context, at(26), 48, 29, TO_MOVE);
      drawDisc(context, at(26), 48, 26, DISCS["XO"[side]]);
      write(counts[side][ply], at(26), 49, 24, DISCS["OX"[side]]);
      if (!lines) write(name, at(66), 49, large, "#ffffff", side ? "right" : "left");
    });
    lines?.forEach((text, index) => {
      write(text, LEFT + SIDE / 2, 65 + 32 * index - 16 * lines.length, 26, TO_MOVE, "center", SIDE - 130);
    });
    return `${played ? `Ply ${ply}: ${played}` : "Start"}, black ${counts[0][ply]}, white ${counts[1][ply]}`;
  }

  return Object.assign(paint, {
    ending,
    colours: Object.values(DISCS),
    background: FELT,
    curves: counts,
    markName: "corner",
    marks: boards.flatMap(({ played }, picture) => {
      return corners.includes(played) ? [{ picture, seat: boards[picture - 1].seat, text: `takes ${played}` }] : [];
    }),
    legend: [[PLAYED, "The last move"], [TO_MOVE, "Who is to move. Small dots are their legal moves"]],
    timelineLegend: "Each bot's discs, with a tick for each corner that it took.",
  });
}
