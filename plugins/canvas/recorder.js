// The part of a browser's 2D canvas that drawings use. It only lists what is drawn, for
// __init__.py to rasterise.

class RecordingContext {
  fillStyle = "#000";
  strokeStyle = "#000";
  lineWidth = 1;
  lineCap = "butt";
  lineJoin = "miter";
  globalAlpha = 1;
  font = "10px sans-serif";
  textAlign = "start";
  textBaseline = "alphabetic";
  matrix = [1, 0, 0, 1, 0, 0];
  #saved = [];
  #commands = [];
  // The x and y of every path's points, in whole sixteenths of a pixel, which are quick to write.
  #points = [];
  #starts = []; // where in #points each part of the current path starts

  takeRecording() {
    return [this.#points.splice(0), this.#commands.splice(0)];
  }

  save() {
    this.#saved.push({ ...this });
  }

  restore() {
    Object.assign(this, this.#saved.pop());
  }

  getTransform() {
    const [a, b, c, d, e, f] = this.matrix;
    return { a, b, c, d, e, f };
  }

  transform(a, b, c, d, e, f) {
    const [A, B, C, D, E, F] = this.matrix;
    this.matrix = [A * a + C * b, B * a + D * b, A * c + C * d, B * c + D * d, A * e + C * f + E, B * e + D * f + F];
  }

  translate(x, y) {
    this.transform(1, 0, 0, 1, x, y);
  }

  scale(x, y) {
    this.transform(x, 0, 0, y, 0, 0);
  }

  rotate(angle) {
    this.transform(Math.cos(angle), Math.sin(angle), -Math.sin(angle), Math.cos(angle), 0, 0);
  }

  beginPath() {
    this.#starts = [];
  }

  moveTo(x, y) {
    this.#starts.push(this.#points.length);
    this.lineTo(x, y);
  }

  lineTo(x, y) {
    const m = this.matrix;
    if (!this.#starts.length) this.#starts.push(this.#points.length);
    this.#points.push(((m[0] * x + m[2] * y + m[4]) * 16) | 0, ((m[1] * x + m[3] * y + m[5]) * 16) | 0);
  }

  closePath() {
    const start = this.#starts.at(-1);
    if (start !== undefined) this.#points.push(this.#points[start], this.#points[start + 1]);
  }

  rect(x, y, width, height) {
    this.moveTo(x, y);
    this.lineTo(x + width, y);
    this.lineTo(x + width, y + height);
    this.lineTo(x, y + height);
    this.closePath();
  }

  arc(x, y, radius, start, end, anticlockwise) {
    this.ellipse(x, y, radius, radius, 0, start, end, anticlockwise);
  }

  ellipse(x, y, across, down, tilt, start, end, anticlockwise) {
    const turn = 2 * Math.PI;
    const angle = anticlockwise ? start - end : end - start;
    const sweep = angle >= turn ? turn : ((angle % turn) + turn) % turn;
    // Enough straight pieces to stay within a quarter of a pixel of the curve.
    const pieces = Math.ceil(sweep * Math.sqrt((Math.max(across, down) * this.#zoom()) / 2)) || 1;
    const step = (anticlockwise ? -sweep : sweep) / pieces;
    const cos = Math.cos(tilt);
    const sin = Math.sin(tilt);
    for (let piece = 0; piece <= pieces; piece++) {
      const u = across * Math.cos(start + step * piece);
      const v = down * Math.sin(start + step * piece);
      this.lineTo(x + u * cos - v * sin, y + u * sin + v * cos);
    }
  }

  fill() {
    this.#commands.push(["fill", this.#path(), this.fillStyle, this.globalAlpha]);
  }

  stroke() {
    const width = Math.round(this.lineWidth * this.#zoom() * 16);
    this.#commands.push(["stroke", this.#path(), this.strokeStyle, this.globalAlpha, width, this.lineCap, this.lineJoin]);
  }

  // Unlike a browser's, these two begin a new path.
  fillRect(x, y, width, height) {
    this.beginPath();
    this.rect(x, y, width, height);
    this.fill();
  }

  strokeRect(x, y, width, height) {
    this.beginPath();
    this.rect(x, y, width, height);
    this.stroke();
  }

  fillText(text, x, y, maxWidth = 1e9) {
    const style = [this.font, this.textAlign, this.textBaseline, this.fillStyle, this.globalAlpha];
    this.#commands.push(["text", `${text}`.toWellFormed(), x, y, maxWidth, this.matrix, ...style]);
  }

  createLinearGradient(x0, y0, x1, y1) {
    const [a, b, c, d, e, f] = this.matrix;
    const ends = [[x0, y0], [x1, y1]].flatMap(([x, y]) => [a * x + c * y + e, b * x + d * y + f]);
    const stops = [];
    return { ends, stops, addColorStop: (...stop) => stops.push(stop) };
  }

  // Only for a backdrop: an OffscreenCanvas that covers the whole picture.
  drawImage(canvas) {
    this.#commands.push(["backdrop", ...canvas.getContext().takeRecording()]);
  }

  #zoom() {
    return Math.hypot(this.matrix[0], this.matrix[1]);
  }

  #path() {
    return this.#starts.concat(this.#points.length);
  }
}

class OffscreenCanvas {
  #context = new RecordingContext();

  constructor(width, height) {
    Object.assign(this, { width, height });
  }

  getContext() {
    return this.#context;
  }
}

let recordedPainter = null;

function loadPainter(name, json) {
  recordedPainter = globalThis[name](...JSON.parse(json));
}

function recordPicture(scale, json) {
  const context = new RecordingContext();
  context.scale(scale, scale);
  recordedPainter(context, ...JSON.parse(json));
  return JSON.stringify(context.takeRecording());
}
