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
  #path = [];
  #commands = [];

  takeCommands() {
    return this.#commands.splice(0);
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
    this.#path = [];
  }

  moveTo(x, y) {
    this.#path.push([]);
    this.lineTo(x, y);
  }

  // Points are kept as whole sixteenths of a pixel, which are much quicker to write as JSON.
  lineTo(x, y) {
    const m = this.matrix;
    if (!this.#path.length) this.#path.push([]);
    this.#path.at(-1).push(((m[0] * x + m[2] * y + m[4]) * 16) | 0, ((m[1] * x + m[3] * y + m[5]) * 16) | 0);
  }

  closePath() {
    const points = this.#path.at(-1);
    points?.push(points[0], points[1]);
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
    const [turn, way] = [2 * Math.PI, anticlockwise ? -1 : 1];
    const angle = way * (end - start);
    const sweep = angle >= turn ? turn : ((angle % turn) + turn) % turn;
    // Enough straight pieces to stay within an eighth of a pixel of the curve.
    const pieces = Math.ceil(sweep * Math.sqrt(Math.max(across, down) * this.#zoom())) || 1;
    const [cos, sin] = [Math.cos(tilt), Math.sin(tilt)];
    for (let piece = 0; piece <= pieces; piece++) {
      const at = start + (way * sweep * piece) / pieces;
      const u = across * Math.cos(at);
      const v = down * Math.sin(at);
      this.lineTo(x + u * cos - v * sin, y + u * sin + v * cos);
    }
  }

  fill() {
    this.#commands.push(["fill", this.#path.map((it) => it.slice()), this.fillStyle, this.globalAlpha]);
  }

  stroke() {
    const pen = [this.lineWidth * this.#zoom(), this.lineCap, this.lineJoin];
    this.#commands.push(["stroke", this.#path.map((it) => it.slice()), this.strokeStyle, this.globalAlpha, ...pen]);
  }

  fillRect(...box) {
    this.#withRect(box, this.fill);
  }

  strokeRect(...box) {
    this.#withRect(box, this.stroke);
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
    this.#commands.push(["backdrop", canvas.getContext().takeCommands()]);
  }

  #zoom() {
    return Math.hypot(this.matrix[0], this.matrix[1]);
  }

  #withRect(box, draw) {
    const path = this.#path;
    this.beginPath();
    this.rect(...box);
    draw.call(this);
    this.#path = path;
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
  return JSON.stringify(context.takeCommands());
}
