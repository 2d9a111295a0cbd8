// Paints fights from the numbers that film.py makes: `fightPainter` any one frame, and `painter`
// the frames of a film. It knows no rules.

const [SPARK_FRAMES, TRAIL_FRAMES] = [9, 30];
const KEY_SIGNS = { LEFT: "←", DOWN: "↓", UP: "↑", RIGHT: "→", A: "A", B: "B", C: "C" };

// Returns (context, snapshot, options) => the fighters as drawn. Each option may be left out:
// `round`, `wins` and `earlierHp` for the status, the lines of a `banner`, whether to draw
// `boxes`, the boxes that `landed` on this frame, and whether the picture is `compact`.
function fightPainter(setting, labels) {
  const { stage } = setting;
  const looks = setting.characters.map(looksOf);
  const [names, compactNames] = [28, 18].map((length) => shortNames(labels, length));
  return (context, { frame, fighters: rows, projectiles }, options = {}) => {
    const fighters = rows.map((row, seat) => fighterOf(setting, seat, row));
    context.lineCap = context.lineJoin = "round";
    drawStage(context, stage);
    for (const { x, bottom } of fighters) {
      const radius = Math.max(20, 62 - (stage.floor - bottom) / 8);
      oval(context, [x, stage.floor], radius, radius / 7, "#00000055");
    }
    // The one who attacks is in front.
    for (const seat of /[ABC]$/.test(fighters[0].action) ? [1, 0] : [0, 1]) {
      const [fighter, pose] = [fighters[seat], poseOf(fighters[seat], frame)];
      placed(context, [keptOnStage(fighter, pose, stage), fighter.bottom], 0, () => {
        context.scale(fighter.facing * fighter.unit, -fighter.unit);
        drawFighter(context, pose, looks[seat], SEATS[seat], frame, fighter.hurt);
      });
    }
    for (const projectile of projectiles) drawProjectile(context, projectile, frame);
    fighters.forEach((attacker, seat) => drawSpark(context, attacker, fighters[1 - seat], frame));
    if (options.boxes) drawBoxes(context, fighters, projectiles);
    (options.compact ? compactNames : names).forEach((name, seat) => {
      drawStatus(context, setting, seat, name, fighters[seat], options);
    });
    drawClock(context, stage, frame, options);
    if (options.banner) drawBanner(context, stage, options.banner);
    if (options.boxes) for (const hit of options.landed ?? []) drawLanded(context, hit, fighters[1 - hit.seat]);
    return fighters;
  };
}

function fighterOf(setting, seat, row) {
  const { motions, height } = setting.characters[seat];
  const [frames, startup, active, fires, forward, up] = motions[row.action];
  const [action, unit] = [setting.actions[row.action], Math.max(height, 20) / 96];
  return {
    ...row,
    hp: setting.hp[seat] ? Math.max(row.hp, 0) : row.hp,
    action,
    state: setting.states[row.state],
    age: frames - row.remaining,
    motion: { frames, startup, active, fires, target: [forward / unit, up / unit] },
    unit,
    x: row.left + row.width / 2,
    bottom: row.top + row.height,
    facing: row.facing_right ? 1 : -1,
    airborne: row.top + row.height < setting.stage.floor,
    hurt: /RECOV|DOWN|SUFFER/.test(action) && !action.includes("GUARD"),
  };
}

// Where the feet go. A body box is narrow, so at a wall a leaning head would be out of sight.
function keptOnStage({ x, facing, unit }, { hip, lean }, { width }) {
  const head = x + facing * unit * (hip[0] + (TRUNK + 9) * Math.sin(lean));
  return x + clamp(head, 12 * unit, width - 12 * unit) - head;
}

function drawProjectile(context, { owner, speed, left, top, width, height }, frame) {
  const [x, y, { main, pale }] = [left + width / 2, top + height / 2, SEATS[owner]];
  const radius = (Math.min(Math.abs(width), Math.abs(height)) / 2 + 4) * (1 + 0.07 * Math.sin(frame));
  const behind = (radii) => [x - Math.sign(speed) * radii * radius, y];
  tube(context, [behind(3), [x, y]], [2, radius * 1.25], `${main}44`);
  tube(context, [behind(1.9), [x, y]], [2, radius], main);
  tube(context, [behind(1), [x, y]], [2, radius * 0.68], pale);
  disc(context, [x, y], radius * 0.45, "#ffffff");
}

function drawSpark(context, attacker, victim, frame) {
  const age = (frame - attacker.last_hit_frame) / SPARK_FRAMES;
  const guarded = victim.action.includes("GUARD");
  if (!attacker.hit_count || age >= 1 || !(guarded || victim.hurt)) return;
  const height = attacker.bottom - attacker.motion.target[1] * attacker.unit;
  const centre = [
    victim.x + (Math.sign(attacker.x - victim.x) * victim.width) / 2,
    clamp(height, victim.top + 25, victim.bottom - 15),
  ];
  context.globalAlpha = 1 - age * age;
  star(context, centre, 30 + 24 * age, guarded ? 24 : 11, guarded ? 6 : 8, guarded ? "#bae6fdaa" : LANDED);
  star(context, centre, 18 + 10 * age, 7, guarded ? 6 : 8, "#ffffff");
  context.globalAlpha = 1;
}

function outline(context, { left, top, width, height }, colour, opacity, edge) {
  rectangle(context, left, top, width, height, colour + opacity);
  context.lineWidth = edge;
  context.strokeStyle = colour;
  context.strokeRect(left, top, width, height);
}

function drawBoxes(context, fighters, projectiles) {
  fighters.forEach((it, seat) => {
    outline(context, it, SEATS[seat].main, "10", 1.5);
    const box = { left: it.attack_left, top: it.attack_top, width: it.attack_width, height: it.attack_height };
    if (it.attacking) outline(context, box, ATTACK, "33", 2);
  });
  for (const projectile of projectiles) outline(context, projectile, ATTACK, "22", 2);
}

function drawLanded(context, hit, victim) {
  outline(context, hit, LANDED, "44", 5);
  write(context, `-${hit.damage}`, clamp(victim.x, 50, 910), victim.top - 36, 36, LANDED, "center");
}

function painter({ setting, first_frame, rounds: packed }, labels) {
  const draw = fightPainter(setting, labels);
  const rounds = roundsOf(packed);
  const roundAt = (picture) => rounds.findLast((round) => round.start <= picture);
  const names = shortNames(labels, 24);

  // A file of the engine's has no `result`, so there the rounds that were won decide.
  function ending(picture, result, names = labels) {
    const round = roundAt(picture);
    if (picture < round.start + round.length - 1) return null;
    const verdict = round.winner === null ? `Round ${round.number} is drawn` : `${names[round.winner]} wins round ${round.number}`;
    if (round !== rounds.at(-1)) return round.ending ? [round.ending, verdict] : ["Stopped"];
    if (!(round.ending || result)) return ["Stopped", "The recording ends here"];
    const lines = resultLines(result ?? { scores: round.winsAfter }, names);
    return round.ending && !result?.fault ? [...lines, `${round.ending} · ${verdict}`] : lines;
  }

  // A video may show only one picture in every `stride`, and must not lose the hits between them.
  function paint(context, picture, { result, stride = 1, ...options } = {}) {
    const round = roundAt(picture);
    const [index, frame] = [picture - round.start, picture - round.start + first_frame];
    const { ends, ...flying } = round.projectiles;
    const projectiles = [];
    for (let row = ends[index - 1] ?? 0; row < ends[index]; row++) projectiles.push(rowOf(flying, row));
    const snapshot = { frame, fighters: round.fighters.map((columns) => rowOf(columns, index)), projectiles };
    const banner = ending(picture, result, names);
    const fighters = draw(context, snapshot, {
      ...options,
      round: round.number,
      wins: banner ? round.winsAfter : round.winsBefore,
      earlierHp: round.fighters.map(({ hp }) => hp[Math.max(0, index - TRAIL_FRAMES)]),
      landed: round.hits.filter((hit) => picture - stride < hit.picture && hit.picture <= picture),
      banner,
    });
    const sides = fighters.map((it) => `${it.action}, HP ${it.hp}, energy ${it.energy}`);
    return `Round ${round.number}, frame ${frame}: ${sides.join(" | ")}`;
  }

  return Object.assign(paint, {
    ending,
    hasBoxes: true,
    colours: SEATS.map((seat) => seat.main),
    curves: [0, 1].map((seat) => rounds.flatMap((round) => {
      return Array.from(round.fighters[seat].hp, (hp) => (setting.hp[seat] ? Math.max(hp, 0) : hp));
    })),
    markName: "hit",
    marks: rounds.flatMap((round) => round.hits).map(({ picture, seat, action, damage }) => {
      return { picture, seat, text: `lands ${setting.actions[action]} for ${damage} HP` };
    }),
    keys(picture, seat) {
      const round = roundAt(picture);
      const held = round.fighters[seat].keys[picture - round.start];
      return Object.entries(KEY_SIGNS).map(([name, sign]) => [sign, Boolean(held & setting.keys[name])]);
    },
    legend: [
      [SEATS[0].main, "Where P1 can be hit"],
      [SEATS[1].main, "Where P2 can be hit"],
      [ATTACK, "A live attack"],
      [LANDED, "The attack that just landed"],
      [ENERGY, "Energy, under the HP bar"],
    ],
    timelineLegend: "Each fighter's HP, with a tick for each hit that it landed.",
  });
}

function roundsOf(packed) {
  let [start, wins] = [0, [0, 0]];
  return packed.map(({ length, ending, points, fighters, projectiles, hits }, index) => {
    const winner = ending ? winnerOf(points) : null;
    const round = {
      number: index + 1, start, length, ending, winner,
      winsBefore: wins,
      winsAfter: wins.map((count, seat) => count + (seat === winner)),
      fighters: fighters.map(unpack),
      projectiles: unpack(projectiles),
      hits: hits.map(([at, seat, damage, action, left, right, top, bottom]) => {
        return { picture: start + at, seat, damage, action, left, top, width: right - left, height: bottom - top };
      }),
    };
    [start, wins] = [start + length, round.winsAfter];
    return round;
  });
}

function unpack({ lengths, changes, repeats }) {
  const values = new Int32Array(repeats.reduce((sum, count) => sum + count, 0));
  let [index, value] = [0, 0];
  changes.forEach((change, run) => {
    for (const end = index + repeats[run]; index < end; index++) values[index] = value += change;
  });
  const columns = {};
  let start = 0;
  for (const name in lengths) columns[name] = values.subarray(start, (start += lengths[name]));
  return columns;
}

function rowOf(columns, index) {
  const row = {};
  for (const name in columns) row[name] = columns[name][index];
  return row;
}
