// Draws a fighter in a pose, in the units of poses.js. The seat gives the clothes their colours,
// and the character's name and body box give the hair, the skin and the build.

const EDGE = 2.2;
const SKINS = [["#f2c29b", "#cf9a74"], ["#b97a50", "#935c39"], ["#e0a878", "#b98255"]];
const HAIRS = [
  { // spiked
    colour: "#f1f5f9",
    outline: [[7, 4], [11, 8], [6, 8.5], [7, 14], [1, 10.5], [-2, 16], [-4.5, 10], [-11, 13], [-9, 6], [-14, 4], [-8, 0], [-7, -4], [-3, 2]],
  },
  { // a topknot and a beard
    colour: "#3b2a2a",
    outline: [[7, 4], [5, 8.5], [0, 10], [0, 14], [-4, 16], [-7.5, 13.5], [-5, 9], [-8.5, 4], [-8, -3], [-3, 2]],
    beard: [[-1.5, -1], [1, -4.5], [7.5, -6], [7.5, -10], [3, -11], [-2, -7]],
  },
  { // a ponytail
    colour: "#be3455",
    outline: [[8, 3], [8, 7.5], [2, 10.5], [-5, 9.5], [-10, 13], [-17, 9], [-19, -2], [-23, -10], [-15, -6], [-11, 6], [-8, -3], [-3, 2]],
  },
  { // a crest
    colour: "#2dd4bf",
    outline: [[6, 5], [9, 12], [4, 11], [3, 16], [-1, 12], [-5, 15], [-6, 10], [-11, 10], [-8.5, 4], [-7, -2], [-3, 3]],
  },
];

function looksOf({ name, width, height }) {
  const seed = [...name].reduce((sum, letter) => (sum * 13 + letter.codePointAt(0)) % 1009, 0);
  return {
    hair: HAIRS[seed % HAIRS.length],
    skin: SKINS[seed % SKINS.length],
    build: clamp((4.4 * width) / (height || 1), 0.95, 1.25),
  };
}

function drawFighter(context, pose, looks, colours, frame, hurt) {
  const shoulder = shoulderOf(pose);
  const hands = pose.hands.map(([x, y]) => [shoulder[0] + x, shoulder[1] + y]);
  drawArm(context, [shoulder[0] + 3, shoulder[1]], hands[0], looks, looks.skin[1], colours.deep, colours.shade);
  drawLeg(context, pose.hip, pose.feet[0], looks, looks.skin[1], colours.cloth, colours.shade);
  drawLeg(context, pose.hip, pose.feet[1], looks, looks.skin[0], colours.pale, colours.main);
  placed(context, pose.hip, -pose.lean, () => {
    drawTrunk(context, looks, colours, frame);
    placed(context, [1.5, TRUNK + 9], -pose.nod, () => drawHead(context, looks, colours, frame, hurt));
  });
  drawArm(context, [shoulder[0] - 3, shoulder[1]], hands[1], looks, looks.skin[0], colours.deep, colours.main);
}

// The root, joint and end of a limb with two equal parts. It stretches a little to reach.
function limb(root, wanted, part, side) {
  const [dx, dy] = [wanted[0] - root[0], wanted[1] - root[1]];
  const distance = Math.hypot(dx, dy) || 1;
  const end = blend(root, wanted, Math.min(1, (2.25 * part) / distance));
  const bulge = (side * Math.sqrt(Math.max(0, part ** 2 - distance ** 2 / 4))) / distance;
  const [x, y] = blend(root, end, 0.5);
  return [root, [x - dy * bulge, y + dx * bulge], end];
}

function drawArm(context, from, to, { build }, skin, glove, sleeve) {
  const [shoulder, elbow, hand] = limb(from, to, ARM, -1);
  const muscle = blend(shoulder, elbow, 0.5);
  tube(context, [shoulder, muscle, elbow, hand], [4 * build, 4.5 * build, 3.4 * build, 2.8], skin, EDGE);
  tube(context, [shoulder, blend(shoulder, elbow, 0.22)], [5.2 * build, 5 * build], sleeve, EDGE / 2);
  tube(context, [blend(elbow, hand, 0.62), hand], [3.2, 3.2], "#f8fafc");
  disc(context, hand, 4.8, glove, EDGE);
  disc(context, [hand[0] + 1, hand[1] + 1.6], 1.6, "#ffffff66");
}

function drawLeg(context, from, to, { build }, skin, cloth, stripe) {
  const [hip, knee, ankle] = limb(from, to, LEG, 1);
  const shin = Math.atan2(ankle[1] - knee[1], ankle[0] - knee[0]);
  const flat = ankle[1] < 5; // a foot in the air points along its shin
  placed(context, ankle, flat ? 0 : shin + 0.7, () => {
    polygon(context, [[-3.5, 3], [2, 3], [4, 0], [9.5, -1.8], [9.5, -3.6], [-4, -3.6]], skin, EDGE);
  });
  const cuff = blend(knee, ankle, 0.76);
  tube(context, [cuff, blend(knee, ankle, 0.95)], [3.4, 3], stripe, EDGE);
  tube(context, [hip, knee, cuff], [7.4 * build, 5.8 * build, 4.8 * build], cloth, EDGE);
}

function drawTrunk(context, { build, skin }, colours, frame) {
  context.save();
  context.scale(build, 1);
  tube(context, [[0.5, TRUNK - 2], [1.5, TRUNK + 5]], [3.8, 3.2], skin[1], EDGE);
  polygon(context, [[-10, -5], [-7.5, 5], [-10.5, 21], [-8, 28], [-3, 30.5], [5, 29.5], [10, 25], [10.5, 18], [7.5, 5], [10, -4], [2, -2]], colours.main, EDGE);
  polygon(context, [[-10, -5], [-7.5, 5], [-10.5, 21], [-5.5, 17], [-3.5, 5], [-4.5, -3.6]], colours.shade);
  polygon(context, [[0, 30], [5, 29.5], [8.5, 26.3], [6.5, 16]], skin[0]);
  line(context, [[-0.5, 30], [6.5, 15], [4, 7]], 1.8, colours.pale);
  polygon(context, [[-8.3, 2.5], [-8, 6.8], [8, 6.8], [8.3, 2.5]], INK);
  const sway = Math.sin(frame / 6);
  line(context, [[4 + sway, -7], [6, 4.5], [12 + sway, -4]], 2.4, INK);
  context.restore();
}

function drawHead(context, { hair, skin }, colours, frame, hurt) {
  for (const [droop, phase] of [[0, 0], [-5, 2]]) {
    const wave = (along) => 4 + droop * along + 2.2 * along * Math.sin(frame / 4 + phase - 3 * along);
    polygon(context, [[-7, 5], [-14, wave(0.5) + 1.2], [-22, wave(1)], [-14, wave(0.5) - 1.2], [-7, 3]], colours.deep, EDGE / 2);
  }
  const face = [[-7.5, 3], [-5, 7.5], [1, 9], [6.5, 6.5], [7.8, 1], [9.4, -2.4], [7.8, -3.2], [7.2, -7], [4, -8.8], [-2, -6.5], [-6.5, -3]];
  polygon(context, face, skin[0], EDGE);
  if (hair.beard) polygon(context, hair.beard, hair.colour);
  polygon(context, hair.outline, hair.colour, EDGE * 0.7);
  polygon(context, [[-8.4, 2.2], [-8, 5.4], [7.4, 6.4], [8.2, 3.4]], colours.deep);
  oval(context, [-2.4, -1], 1.5, 2.1, skin[1]);
  if (hurt) {
    line(context, [[2.6, 1.4], [6, 0], [2.6, -1.2]], 1, INK);
    oval(context, [5.4, -5.4], 1.5, 1.5, INK);
  } else {
    polygon(context, [[2, 1.4], [6.6, 0.4], [6.4, -1.4], [2.8, -1.2]], "#ffffff");
    disc(context, [5.3, -0.3], 1.1, INK);
    line(context, [[1.6, 2.1], [7, 0.7]], 1.1, INK);
    line(context, [[4.4, -5.4], [7, -5.1]], 0.8, INK);
  }
}
