// Paints one position: the discs, the last move, and where the next may go.

const DISCS = { X: "#16181d", O: "#f4f4f0" };
const [LEFT, TOP, SIDE] = [36, 96, 528];

function painter(boards, labels) {
  return (context, ply) => {
    const { rows, seat, played, legal } = boards[ply];
    const cell = SIDE / rows.length;
    const disc = (x, y, radius, colour) => {
      context.beginPath();
      context.arc(x, y, radius, 0, 2 * Math.PI);
      context.fillStyle = colour;
      context.fill();
    };
    const write = (text, x, y, size, colour, align = "center") => {
      context.font = `600 ${size}px system-ui, sans-serif`;
      context.fillStyle = colour;
      context.textAlign = align;
      context.textBaseline = "middle";
      context.fillText(text, x, y, 190);
    };

    context.fillStyle = "#2b3345";
    context.fillRect(0, 0, 2 * LEFT + SIDE, TOP + SIDE + LEFT);
    rows.forEach((marks, row) => {
      write(row + 1, LEFT / 2, TOP + (row + 0.5) * cell, 14, "#94a3b8");
      write("abcdefgh"[row], LEFT + (row + 0.5) * cell, TOP + SIDE + LEFT / 2, 14, "#94a3b8");
      [...marks].forEach((mark, column) => {
        const [x, y] = [LEFT + (column + 0.5) * cell, TOP + (row + 0.5) * cell];
        const square = "abcdefgh"[column] + (row + 1);
        context.fillStyle = "#1f8a5b";
        context.fillRect(x - cell / 2 + 1, y - cell / 2 + 1, cell - 2, cell - 2);
        if (mark in DISCS) {
          disc(x, y + 2, cell * 0.4, "#00000050");
          disc(x, y, cell * 0.4, DISCS[mark]);
        }
        if (legal.includes(square)) disc(x, y, cell * 0.1, `${DISCS["XO"[seat]]}70`);
        if (square === played) disc(x, y, cell * 0.09, "#ff4d6d");
      });
    });

    const counts = [..."XO"].map((mark) => rows.join("").split(mark).length - 1);
    labels.forEach((label, side) => {
      const at = (offset) => (side ? LEFT + SIDE - offset : LEFT + offset);
      if (side === seat && legal.length) disc(at(26), 48, 29, "#fde047");
      disc(at(26), 48, 26, DISCS["XO"[side]]);
      write(counts[side], at(26), 49, 22, DISCS["OX"[side]]);
      const name = label.length > 24 ? `…${label.slice(-23)}` : label;
      write(name, at(66), 49, 19, "#fff", side ? "right" : "left");
    });
    return `${played ? `Ply ${ply}: ${played}` : "Start"}, black ${counts[0]}, white ${counts[1]}`;
  };
}
