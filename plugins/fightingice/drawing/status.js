// What is written over a fight: the bars, the clock, and the banner that ends a round.
// On a `compact` picture, as on a phone, the small print is left out and the rest is larger.

function drawStatus(context, setting, seat, name, fighter, { wins, earlierHp, compact, boxes }) {
  const [margin, length, full] = [24, 392, setting.hp[seat]];
  const at = (offset) => (seat ? setting.stage.width - margin - offset : margin + offset);
  const [outer, inner] = seat ? ["right", "left"] : ["left", "right"];
  const bar = (top, height, part, colour) => {
    const end = length * clamp(part, 0, 1);
    if (end) rectangle(context, Math.min(at(0), at(end)), top, end, height, colour);
  };
  const top = compact ? 56 : 46;
  bar(top, 24, 1, "#ffffff22");
  if (full) {
    bar(top, 24, (earlierHp?.[seat] ?? 0) / full, ATTACK);
    bar(top, 24, fighter.hp / full, SEATS[seat].main);
    bar(top, 5, fighter.hp / full, "#ffffff44");
  }
  bar(top + 28, 7, 1, "#ffffff22");
  bar(top + 28, 7, fighter.energy / setting.stage.energy, ENERGY);

  const [size, below] = compact ? [36, 128] : [17, 103];
  write(context, name, at(0), top - 12, compact ? 36 : 21, "#ffffff", outer, compact ? length : 300);
  write(context, `HP ${fighter.hp}`, at(0), below, size, "#ffffff", outer);
  if (!compact) {
    write(context, setting.characters[seat].name, at(length), top - 12, 16, FAINT, inner, 84);
    write(context, `energy ${fighter.energy}`, at(90), below, 16, ENERGY, outer);
    if (boxes) write(context, fighter.action, at(0), below + 23, 16, SEATS[seat].main, outer);
  }
  const won = wins?.[seat] ?? 0;
  if (won > 5) write(context, `${won} won`, at(length), below, size, LANDED, inner);
  for (let round = 0; won <= 5 && round < won; round++) {
    star(context, [at(length - size * (0.6 + 1.2 * round)), below - size / 3], size * 0.58, size / 4, 5, LANDED);
  }
  if (fighter.hit_count > 1) write(context, `${fighter.hit_count} HITS`, at(0), 174, 36, LANDED, outer);
}

function drawClock(context, { width, frames }, frame, { round, compact }) {
  const seconds = Math.ceil((frames - 1 - frame) / 60);
  write(context, `${seconds}`, width / 2, compact ? 86 : 76, 52, "#ffffff", "center", 110);
  if (round) write(context, compact ? `R${round}` : `ROUND ${round}`, width / 2, compact ? 128 : 103, compact ? 36 : 16, FAINT, "center");
}

function drawBanner(context, { width }, [headline, ...lines]) {
  const [top, height] = [190, 100 + 48 * lines.length];
  rectangle(context, 0, top, width, height, "#0b1022c0");
  for (const y of [top, top + height]) rectangle(context, 0, y - 1, width, 2, LANDED);
  write(context, headline, width / 2, top + 70, 60, LANDED, "center");
  lines.forEach((text, index) => write(context, text, width / 2, top + 122 + 48 * index, 36, "#ffffff", "center"));
}
