// The scenery: a temple's terrace at dusk.

let backdrop = null;

// It never changes, so it is painted once for each size and then copied.
function drawStage(context, stage) {
  const [scale, height] = [context.getTransform().a, stage.floor + 40];
  if (backdrop?.width !== Math.round(stage.width * scale)) {
    backdrop = new OffscreenCanvas(Math.round(stage.width * scale), Math.round(height * scale));
    const scenery = backdrop.getContext("2d", { alpha: false });
    scenery.scale(scale, scale);
    drawLandscape(scenery, stage.width, stage.floor - 52);
    drawTerrace(scenery, stage.width, stage.floor - 52, height);
  }
  context.drawImage(backdrop, 0, 0, stage.width, height);
}

function gradient(context, top, bottom, colours) {
  const paint = context.createLinearGradient(0, top, 0, bottom);
  colours.forEach((colour, index) => paint.addColorStop(index / (colours.length - 1), colour));
  return paint;
}

function drawLandscape(context, width, horizon) {
  const sky = ["#0b1022", "#151538", "#2b1d54", "#5b2a6b", "#a8446e"];
  rectangle(context, 0, 0, width, horizon, gradient(context, 0, horizon - 110, sky));
  for (let index = 1; index < 60; index++) {
    const place = [(index * 593.7) % width, 125 + ((index * index * 37.3) % 190)];
    disc(context, place, 0.6 + (index % 3) * 0.35, "#ffffff66");
  }
  for (const [radius, colour] of [[96, "#ffe9d608"], [72, "#ffe9d610"], [50, "#f3d9d0"]]) {
    disc(context, [700, 262], radius, colour);
  }
  for (const [x, y, radius] of [[684, 248, 9], [716, 274, 12], [690, 286, 5]]) {
    disc(context, [x, y], radius, "#e2c3c2");
  }
  for (const [x, y, length] of [[600, 286, 130], [730, 330, 150], [250, 330, 190]]) {
    tube(context, [[x, y], [x + length, y]], [6, 6], "#56306f");
  }
  for (const [height, phase, colour] of [[220, 1, "#472661"], [160, 3, "#33204f"], [100, 5.5, "#231a40"]]) {
    const ridge = [];
    for (let x = 0; x <= width; x += 32) {
      const swell = 0.68 + 0.22 * Math.sin(x / 130 + phase) + 0.1 * Math.sin(x / 41 + 2 * phase);
      ridge.push([x, horizon - height * swell]);
    }
    polygon(context, [[0, horizon], ...ridge, [width, horizon]], colour);
  }
  drawPagoda(context, 130, horizon - 50);
}

function drawPagoda(context, x, ground) {
  for (let storey = 0; storey < 4; storey++) {
    const [half, y] = [44 - 8 * storey, ground - 46 * (storey + 1)];
    rectangle(context, x - half, y, 2 * half, storey ? 46 : 96, "#1c1535");
    for (const side of [-1, 1]) {
      const eave = [[0, -18], [half - 8, -16], [half + 10, -4], [half + 30, -8], [half + 16, 6], [-1, 6]];
      polygon(context, eave.map(([across, down]) => [x + side * across, y + down]), "#15102a");
      rectangle(context, x + (side * half) / 2.4 - 3, y + 13, 6, 11, "#f59e0b77");
    }
  }
  polygon(context, [[x - 4, ground - 198], [x, ground - 246], [x + 4, ground - 198]], "#15102a");
}

function drawTerrace(context, width, horizon, height) {
  for (const y of [horizon - 44, horizon - 20]) rectangle(context, 0, y, width, 5, "#171129");
  for (let x = 0; x <= width; x += 80) rectangle(context, x - 4, horizon - 54, 8, 54, "#171129");
  for (const x of [320, 880]) {
    rectangle(context, x - 3, horizon - 110, 6, 60, "#171129");
    for (const radius of [40, 26]) disc(context, [x, horizon - 120], radius, "#fbbf2412");
    oval(context, [x, horizon - 120], 11, 14, "#e9a23b");
    for (const y of [-137, -108]) rectangle(context, x - 7, horizon + y, 14, 5, "#171129");
  }
  const boards = gradient(context, horizon, height, ["#33213a", "#5a3a48"]);
  rectangle(context, 0, horizon, width, height - horizon, boards);
  for (let x = 0; x <= width; x += 40) {
    line(context, [[x, horizon], [1.5 * x - width / 4, height]], 1.5, "#1a102444");
  }
  rectangle(context, 0, horizon, width, 3, "#120d22");
}
