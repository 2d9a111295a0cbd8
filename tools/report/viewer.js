// Plays the film that the address names. The game's own script has defined `painter`.

const RESULT_SECONDS = 1.5; // how long playing rests on a round's last picture
const COMPACT_SCALE = 0.625; // below this, a picture's usual text is too small to read
const [viewer, chooser, play, scrub, speed] = ["viewer", "replay", "play", "scrub", "speed"].map(byId);
const canvas = viewer.querySelector("canvas");
const context = canvas.getContext("2d");
const boxes = byId("boxes").querySelector("input");
const { width, height, rate } = viewer.dataset;

let shown = null; // the replay's record, with its `number`, `film`, `notes` and `paint`
let picture = 0;
let followed = null; // the game, round and frame that the address last had
let request = null;

const limited = (value, low, high) => Math.max(low, Math.min(value, high));
const roundAt = (at) => shown.film.round_starts.findLastIndex((start) => start <= at);
const endOf = (round) => (shown.film.round_starts[round + 1] ?? shown.film.length) - 1;

function show(wanted) {
  scrub.value = picture = limited(wanted, 0, shown.film.length - 1);
  const scale = canvas.clientWidth / width;
  const pixels = Math.round(canvas.clientWidth * devicePixelRatio) || Number(width);
  if (canvas.width !== pixels) Object.assign(canvas, { width: pixels, height: Math.round((pixels * height) / width) });
  context.reset();
  context.scale(pixels / width, pixels / width);
  const options = { result: shown.result, boxes: boxes.checked, compact: scale < COMPACT_SCALE };
  scrub.ariaValueText = byId("caption").textContent = shown.paint(context, picture, options);
  byId("timeline").style.setProperty("--at", picture / (scrub.max > 0 ? scrub.max : 1));
  updatePanel(shown, picture);
}

function stop() {
  cancelAnimationFrame(request);
  request = null;
  play.textContent = "Play";
}

// Rests at a picture, and names it in the address.
function seek(wanted) {
  stop();
  show(wanted);
  const [{ round_starts: starts, first_step }, round] = [shown.film, roundAt(picture)];
  const place = { game: shown.number, round: starts.length > 1 ? round + 1 : "", frame: picture - starts[round] + first_step };
  followed = Object.values(place).join();
  amendSoon(place);
}

function toggle() {
  if (request !== null) return seek(picture);
  if (picture >= scrub.max) show(0);
  play.textContent = "Pause";
  let [before, ahead] = [null, 0]; // `ahead` is in pictures, and below 0 during a rest
  const tick = (now) => {
    // A hidden tab gets no ticks, and should not skip ahead when it comes back.
    ahead += Math.min((now - (before ?? now)) / 1000, 0.25) * rate * speed.value;
    before = now;
    if (ahead >= 1) {
      const end = endOf(roundAt(picture + 1));
      show(Math.min(picture + Math.floor(ahead), end));
      ahead = picture === end ? -RESULT_SECONDS * rate : ahead % 1;
    }
    if (picture < scrub.max) request = requestAnimationFrame(tick);
    else seek(picture);
  };
  request = requestAnimationFrame(tick);
}

// Goes to the nearest of some pictures, or to the film's start or end if none is that way.
function jump(pictures, direction) {
  seek(direction > 0 ? pictures.find((at) => at > picture) ?? Infinity : pictures.findLast((at) => at < picture) ?? 0);
}

const jumps = {
  mark: (direction) => jump((shown.paint.marks ?? []).map((mark) => mark.picture), direction),
  round: (direction) => jump(shown.film.round_starts, direction),
};

async function load(number) {
  const record = await recordOf(number);
  if (!record) return null;
  const { film, notes } = await unpacked(record.packed);
  const paint = painter(film.data, record.labels);
  paint.colours ??= ["#38bdf8", "#fb923c"];
  return { ...record, number, film, notes, paint };
}

function present() {
  const { film, paint, title } = shown;
  byId("title").textContent = title;
  byId("boxes").hidden = !paint.hasBoxes;
  for (const [kind, name] of [["mark", paint.markName], ["round", film.round_starts.length > 1 && "round"]]) {
    byId(`${kind}-jumps`).hidden = !name;
    Object.assign(byId(`previous-${kind}`), { textContent: `« ${name}`, ariaLabel: `Previous ${name}` });
    Object.assign(byId(`next-${kind}`), { textContent: `${name} »`, ariaLabel: `Next ${name}` });
  }
  scrub.max = film.length - 1;
  drawTimeline(film, paint);
  fillPanel(shown);
}

// A round or frame that the film lacks gives the nearest that it has.
function pictureAt(round, frame) {
  if (frame === "end") return Infinity;
  if (!(round || frame)) return shown.opensAt;
  const { round_starts: starts, first_step } = shown.film;
  const index = limited((parseInt(round) || 1) - 1, 0, starts.length - 1);
  return limited(starts[index] + (parseInt(frame) || 0) - first_step, starts[index], endOf(index));
}

function absenceOf(number) {
  if (!number) return "No game here has a replay to show.";
  if (!/^-?\d+$/.test(number)) return "The address names no game.";
  const lack = site ? `This site has no replay of game ${number}` : `This page does not hold game ${number}`;
  return `${lack}. To watch it, run: sparring replay view FOLDER --number ${number}`;
}

followers.push(async () => {
  const [game, round, frame] = ["game", "round", "frame"].map((name) => address().get(name) ?? "");
  const number = game || suggested || chooser.querySelector("[selected]")?.value || (site && shown?.number) || "";
  const wanted = [number, round, frame].join();
  if (wanted === followed && request === null) return;
  followed = wanted;
  stop();
  const loaded = number === shown?.number ? shown : await load(number);
  if (wanted !== followed) return; // the address has changed meanwhile
  const isNew = loaded !== shown;
  [shown, chooser.value] = [loaded, number];
  Object.assign(byId("absence"), { hidden: Boolean(shown), textContent: shown ? "" : absenceOf(number) });
  byId("player").hidden = !shown;
  if (shown && isNew) present();
  if (shown) show(pictureAt(round, frame));
  viewer.dataset.showing = shown ? number : "";
});

chooser.onchange = () => go(fragmentWith({ game: chooser.value, round: "", frame: "" }), "seen");
play.onclick = canvas.onclick = toggle;
byId("back").onclick = () => seek(picture - 1);
byId("forward").onclick = () => seek(picture + 1);
for (const kind in jumps) {
  byId(`previous-${kind}`).onclick = () => jumps[kind](-1);
  byId(`next-${kind}`).onclick = () => jumps[kind](1);
}
scrub.oninput = () => seek(Number(scrub.value));
onTimeline((part) => seek(Math.round(part * scrub.max)));
boxes.onchange = () => show(picture);
new ResizeObserver(() => shown && show(picture)).observe(canvas);

byId("copy").hidden = !navigator.clipboard; // pages served without https have none
byId("copy").onclick = async ({ target }) => {
  seek(picture);
  amendNow();
  await navigator.clipboard.writeText(location.href);
  target.classList.add("done");
  setTimeout(() => target.classList.remove("done"), 1500);
};

// The keys that step and jump also work from outside the viewer, while the picture is in sight.
// A control keeps the keys that it needs: Space, and in a menu all but left and right.
document.addEventListener("keydown", (event) => {
  const { key, target, shiftKey } = event;
  const { top, bottom } = canvas.getBoundingClientRect();
  const [isInside, isMenu] = [viewer.contains(target), target.matches("select")];
  const isInSight = bottom > 0 && top < innerHeight && !target.closest(".scroll, pre");
  if (!shown || !(isInside || isInSight) || event.altKey || event.ctrlKey || event.metaKey) return;
  const [stride, jumpBy] = shiftKey ? [10, jumps.round] : [1, jumps.mark];
  const actions = {
    arrowleft: () => seek(picture - stride),
    arrowright: () => seek(picture + stride),
    ...(!isMenu && { p: () => jumpBy(-1), n: () => jumpBy(1) }),
    ...(isInside && !isMenu && { home: () => seek(0), end: () => seek(Infinity) }),
    ...(target.matches("#viewer, #scrub") && { " ": toggle }),
  };
  if (!Object.hasOwn(actions, key.toLowerCase())) return;
  event.preventDefault();
  actions[key.toLowerCase()]();
});
if ("alone" in viewer.dataset) viewer.focus({ preventScroll: true });
