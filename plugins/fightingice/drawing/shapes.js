// The colours and the simple shapes from which a fight's picture is made.

const SEATS = [
  { main: "#38bdf8", shade: "#1d7fb0", deep: "#1d4ed8", pale: "#e0f2fe", cloth: "#a9c6dd" },
  { main: "#fb923c", shade: "#c2621a", deep: "#dc2626", pale: "#ffedd5", cloth: "#dbbfa3" },
];
const [INK, ATTACK, LANDED, ENERGY, FAINT] = ["#120d22", "#ff4d6d", "#fde047", "#a3e635", "#cbd5e1"];

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

function trace(context, points) {
  context.beginPath();
  for (const point of points) context.lineTo(point[0], point[1]);
}

// Fills the current path. An edge goes under the fill, so that overlapping parts share one.
function fill(context, colour, edge = 0) {
  if (edge) {
    context.lineWidth = edge;
    context.strokeStyle = INK;
    context.stroke();
  }
  context.fillStyle = colour;
  context.fill();
}

function polygon(context, points, colour, edge) {
  trace(context, points);
  context.closePath();
  fill(context, colour, edge);
}

function line(context, points, width, colour) {
  trace(context, points);
  context.lineWidth = width;
  context.strokeStyle = colour;
  context.stroke();
}

function oval(context, [x, y], across, down, colour, edge) {
  context.beginPath();
  context.ellipse(x, y, across, down, 0, 0, 2 * Math.PI);
  fill(context, colour, edge);
}

function disc(context, centre, radius, colour, edge) {
  oval(context, centre, radius, radius, colour, edge);
}

function rectangle(context, left, top, width, height, colour) {
  context.fillStyle = colour;
  context.fillRect(left, top, width, height);
}

// A rounded shape through some points, with a radius at each.
function tube(context, points, radii, colour, edge) {
  context.beginPath();
  for (let end = 1; end < points.length; end++) {
    const from = points[end - 1];
    const to = points[end];
    const side = Math.atan2(to[1] - from[1], to[0] - from[0]) + Math.PI / 2;
    context.moveTo(from[0] + radii[end - 1] * Math.cos(side), from[1] + radii[end - 1] * Math.sin(side));
    context.arc(from[0], from[1], radii[end - 1], side, side + Math.PI);
    context.arc(to[0], to[1], radii[end], side + Math.PI, side + 2 * Math.PI);
    context.closePath();
  }
  fill(context, colour, edge);
}

function star(context, [x, y], outer, inner, rays, colour) {
  const corners = Array.from({ length: 2 * rays }, (_, corner) => {
    const [angle, radius] = [(corner * Math.PI) / rays, corner % 2 ? inner : outer];
    return [x + radius * Math.sin(angle), y - radius * Math.cos(angle)];
  });
  polygon(context, corners, colour);
}

function write(context, text, x, y, size, colour, align, maxWidth = 900) {
  context.font = `700 ${size}px system-ui, sans-serif`;
  context.fillStyle = colour;
  context.textAlign = align;
  context.fillText(text, x, y, maxWidth);
}

// Runs `draw` with the origin at a point, and the axes turned.
function placed(context, [x, y], angle, draw) {
  context.save();
  context.translate(x, y);
  context.rotate(angle);
  draw();
  context.restore();
}
