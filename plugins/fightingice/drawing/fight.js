// Paints one frame of a fight from the columns that film.py makes. It knows no rules: the
// figures are only posed to fill the boxes that the simulator computed.

const SEATS = [
  { main: "#38bdf8", shade: "#1d7fb0" },
  { main: "#fb923c", shade: "#b85f1c" },
];
const [ATTACK, ENERGY, FAINT] = ["#ff4d6d", "#fde047", "#cbd5e1"];

function painter(data, labels) {
  const rounds = data.rounds.map((round) => ({
    fighters: round.fighters.map(unpack),
    projectiles: unpack(round.projectiles),
    length: round.fighters[0].hp.length,
  }));

  return (context, index) => {
    let number = 0;
    let frame = index;
    while (frame >= rounds[number].length) frame -= rounds[number++].length;
    const round = rounds[number];
    const fighters = round.fighters.map((columns) => fighterAt(data, columns, frame));

    context.lineCap = context.lineJoin = "round";
    drawStage(context, data.stage);
    for (const fighter of fighters) drawShadow(context, data.stage, fighter);
    fighters.forEach((fighter, seat) => drawFighter(context, fighter, SEATS[seat], frame));
    drawProjectiles(context, round.projectiles, frame);
    const endings = rounds.slice(0, number).map((it) => it.fighters.map(({ hp }) => hp.at(-1)));
    fighters.forEach((fighter, seat) => {
      const won = endings.filter((hp) => hp[seat] > hp[1 - seat] && (hp[seat] > 0 || !data.hp[0]));
      drawStatus(context, data, seat, labels[seat], fighter, won.length);
    });
    const middle = data.stage.width / 2;
    const clock = data.first_frame + frame;
    write(context, Math.ceil((data.stage.frames - clock) / 60), middle, 68, 40, "#fff", "center");
    write(context, `ROUND ${number + 1}`, middle, 92, 13, FAINT, "center");

    const sides = fighters.map((it) => `${it.action}, HP ${it.hp}, energy ${it.energy}`);
    return `Round ${number + 1}, frame ${clock}: ${sides.join(" | ")}`;
  };
}

function unpack(changes) {
  const sums = (column, total = 0) => Int32Array.from(column, (change) => (total += change));
  return Object.fromEntries(Object.entries(changes).map(([name, column]) => [name, sums(column)]));
}

function boxAt(columns, index, prefix = "") {
  const [left, right, top, bottom] = ["left", "right", "top", "bottom"].map(
    (side) => columns[prefix + side][index],
  );
  const [x, y] = [(left + right) / 2, (top + bottom) / 2];
  return { left, top, bottom, x, y, width: right - left, height: bottom - top };
}

function fighterAt(data, columns, frame) {
  return {
    hp: columns.hp[frame],
    recentHp: columns.hp[Math.max(0, frame - 30)],
    energy: columns.energy[frame],
    hits: columns.hit_count[frame],
    action: data.actions[columns.action[frame]],
    state: data.states[columns.state[frame]],
    facing: columns.facing_right[frame] ? 1 : -1,
    body: boxAt(columns, frame),
    attack: columns.attacking[frame] ? boxAt(columns, frame, "attack_") : null,
  };
}

function drawStage(context, { width, floor }) {
  const horizon = floor - 50;
  const sky = context.createLinearGradient(0, 0, 0, horizon);
  sky.addColorStop(0, "#0b1022");
  sky.addColorStop(0.5, "#1f1c47");
  sky.addColorStop(1, "#663070");
  context.fillStyle = sky;
  context.fillRect(0, 0, width, horizon);
  disc(context, [width * 0.8, 250], 46, "#f1e9ff22");
  for (const [height, phase, colour] of [[170, 1, "#271f4d"], [90, 4, "#181535"]]) {
    context.beginPath();
    context.moveTo(0, horizon);
    for (let x = 0; x <= width; x += 60) {
      const ridge = 0.6 + 0.25 * Math.sin(x / 150 + phase) + 0.15 * Math.sin(x / 37 + phase);
      context.lineTo(x, horizon - height * ridge);
    }
    context.lineTo(width, horizon);
    context.fillStyle = colour;
    context.fill();
  }
  context.fillStyle = "#0d1124";
  context.fillRect(0, horizon, width, 200);
  for (let x = 0; x <= width; x += 60) {
    stroke(context, [[x, horizon], [2 * x - width / 2, horizon + 200]], 1, "#ffffff12");
  }
  for (const y of [horizon, floor]) stroke(context, [[0, y], [width, y]], 1, "#ffffff22");
}

function drawShadow(context, stage, { body }) {
  const radius = Math.max(16, 52 - (stage.floor - body.bottom) / 8);
  context.beginPath();
  context.ellipse(body.x, stage.floor + 2, radius, radius / 6, 0, 0, 2 * Math.PI);
  context.fillStyle = "#00000080";
  context.fill();
}

// Joints as [forward, up] from between the feet, in heights of the body box.
const STANDING = {
  hip: [-0.02, 0.44], neck: [0.03, 0.74], limb: 0.25,
  hands: [[0.15, 0.66], [0.26, 0.76]], feet: [[-0.17, 0], [0.15, 0]],
};
const CROUCHING = {
  hip: [-0.1, 0.26], neck: [0.06, 0.64], limb: 0.33,
  hands: [[0.25, 0.54], [0.38, 0.66]], feet: [[-0.2, 0], [0.22, 0]],
};
const LYING = {
  hip: [0, 0.08], neck: [-0.42, 0.1], limb: 0.3,
  hands: [[-0.1, 0.04], [-0.15, 0.2]], feet: [[0.55, 0], [0.45, 0]],
};

function poseOf({ action, state }, frame) {
  if (state === "DOWN") return action === "RISE" ? CROUCHING : LYING;
  const pose = { ...(state === "CROUCH" ? CROUCHING : STANDING) };
  const swing = 0.2 * Math.sin(frame / 3);
  if (state === "AIR") pose.feet = [[-0.16, 0.08], [0.06, 0.18]];
  if (/WALK|DASH|STEP/.test(action)) pose.feet = [[-swing, 0], [swing, 0]];
  if (action.includes("GUARD")) return { ...pose, hands: [[0.15, 0.86], [0.2, 0.92]] };
  if (/RECOV|SUFFER/.test(action)) {
    return { ...pose, neck: [-0.09, pose.neck[1] - 0.02], hands: [[0.02, 0.5], [0.14, 0.62]] };
  }
  return pose;
}

function drawFighter(context, fighter, colours, frame) {
  const { body, attack, facing } = fighter;
  const pose = poseOf(fighter, frame);
  const place = ([forward, up]) => [
    body.x + facing * forward * body.height,
    body.bottom - 6 - up * body.height,
  ];
  const [hip, neck] = [place(pose.hip), place(pose.neck)];
  const [hands, feet] = [pose.hands.map(place), pose.feet.map(place)];
  if (attack) {
    const kicks = attack.y > hip[1] - 25;
    (kicks ? feet : hands)[1] = [attack.x + (facing * attack.width) / 4, attack.y];
    neck[0] += facing * (kicks ? -14 : 16);
  }

  outline(context, body, colours.main);
  const limb = pose.limb * body.height;
  const drawSide = (side, colour) => {
    stroke(context, bent(hip, feet[side], limb, -facing), 15, colour);
    stroke(context, bent(neck, hands[side], limb * 0.7, facing), 12, colour);
    disc(context, hands[side], 9, colour);
  };
  drawSide(0, colours.shade);
  stroke(context, [hip, neck], 24, colours.main);
  drawSide(1, colours.main);
  const spine = Math.hypot(neck[0] - hip[0], neck[1] - hip[1]) || 1;
  const [x, y] = neck.map((at, axis) => at + ((at - hip[axis]) * 27) / spine);
  disc(context, [x, y], 16, colours.main);
  const tail = [x - facing * 34, y + 2 + 4 * Math.sin(frame / 5)];
  stroke(context, [[x + facing * 14, y - 5], [x - facing * 15, y - 5], tail], 4, "#fff");
  if (attack) outline(context, attack, ATTACK, "44");
}

// A limb of two parts of one length, whose joint sticks out to one side.
function bent(from, to, part, side) {
  const [dx, dy] = [to[0] - from[0], to[1] - from[1]];
  const reach = Math.hypot(dx, dy) || 1;
  const bulge = (side * Math.sqrt(Math.max(0, part ** 2 - reach ** 2 / 4))) / reach;
  return [from, [from[0] + dx / 2 - dy * bulge, from[1] + dy / 2 + dx * bulge], to];
}

function drawProjectiles(context, columns, frame) {
  for (let index = columns.ends[frame - 1] ?? 0; index < columns.ends[frame]; index++) {
    const box = boxAt(columns, index);
    const radius = Math.max(box.width, box.height, 1) * 0.8;
    const colour = SEATS[columns.owner[index]].main;
    const glow = context.createRadialGradient(box.x, box.y, 0, box.x, box.y, radius);
    glow.addColorStop(0.15, "#fff");
    glow.addColorStop(0.45, colour);
    glow.addColorStop(1, `${colour}00`);
    disc(context, [box.x, box.y], radius, glow);
    outline(context, box, ATTACK);
  }
}

function drawStatus(context, data, seat, label, fighter, roundsWon) {
  const [margin, length] = [30, 390];
  const at = (offset) => (seat ? data.stage.width - margin - offset : margin + offset);
  const [outer, inner] = seat ? ["right", "left"] : ["left", "right"];
  const bar = (y, height, part, colour) => {
    context.fillStyle = colour;
    context.fillRect(at(0), y, at(length * Math.min(1, Math.max(0, part))) - at(0), height);
  };
  const full = data.hp[seat];
  bar(46, 22, 1, "#ffffff1c");
  if (full) {
    bar(46, 22, fighter.recentHp / full, ATTACK);
    bar(46, 22, fighter.hp / full, SEATS[seat].main);
  }
  bar(73, 7, 1, "#ffffff1c");
  bar(73, 7, fighter.energy / data.stage.energy, ENERGY);
  const name = label.length > 32 ? `…${label.slice(-31)}` : label;
  write(context, name, at(0), 36, 19, "#fff", outer, 270);
  const wins = roundsWon ? ` ★${roundsWon}` : "";
  write(context, data.characters[seat] + wins, at(length), 36, 14, FAINT, inner, 110);
  write(context, fighter.action, at(0), 102, 16, SEATS[seat].main, outer, 210);
  write(context, `HP ${fighter.hp}  energy ${fighter.energy}`, at(length), 101, 14, FAINT, inner);
  if (fighter.hits > 1) write(context, `${fighter.hits} HITS`, at(0), 140, 26, ENERGY, outer);
}

function outline(context, box, colour, opacity = "14") {
  context.fillStyle = colour + opacity;
  context.fillRect(box.left, box.top, box.width, box.height);
  context.lineWidth = 1.5;
  context.strokeStyle = colour;
  context.strokeRect(box.left, box.top, box.width, box.height);
}

function stroke(context, points, width, colour) {
  context.beginPath();
  for (const point of points) context.lineTo(...point);
  context.lineWidth = width;
  context.strokeStyle = colour;
  context.stroke();
}

function disc(context, [x, y], radius, fill) {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  context.fillStyle = fill;
  context.fill();
}

function write(context, text, x, y, size, colour, align, maxWidth) {
  context.font = `600 ${size}px system-ui, sans-serif`;
  context.fillStyle = colour;
  context.textAlign = align;
  context.fillText(text, x, y, maxWidth);
}
