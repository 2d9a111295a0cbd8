// Plays the embedded films. The game's own script has defined `painter`.

const viewer = document.getElementById("viewer");
const [chooser, play, back, forward, scrub, speed, caption, notesShown] = [
  "replay", "play", "back", "forward", "scrub", "speed", "caption", "notes",
].map((id) => document.getElementById(id));
const canvas = viewer.querySelector("canvas");
const context = canvas.getContext("2d");
const { width, height, rate } = viewer.dataset;
const sharpness = Math.ceil(devicePixelRatio);

let paint = () => "";
let film = null;
let labels = [];
let notes = []; // for each seat, [picture, seat, time, text] in the order of the pictures
let position = 0; // in pictures, and between two of them while playing
let request = null;

canvas.width = width * sharpness;
canvas.height = height * sharpness;
viewer.style.maxWidth = `min(${width}px, ${(75 * width) / height}vh)`;

function show(wanted) {
  position = Math.max(0, Math.min(wanted, scrub.max));
  scrub.value = Math.floor(position);
  context.reset();
  context.scale(sharpness, sharpness);
  caption.textContent = paint(context, Math.floor(position));
  notesShown.replaceChildren(...notes.flatMap(latest).map(lineFor));
}

// A note stays up until the bot's next one, so that it can be read while the film plays.
function latest(own) {
  const last = own.findLast(([picture]) => picture <= position);
  return last ? own.filter(([picture]) => picture === last[0]) : [];
}

function lineFor([, seat, time, text]) {
  const [line, source] = ["p", "b"].map((tag) => document.createElement(tag));
  source.textContent = `${labels[seat]}, ${time}: `;
  line.append(source, text);
  return line;
}

function pause() {
  cancelAnimationFrame(request);
  request = null;
  play.textContent = "Play";
}

function toggle() {
  if (request !== null) return pause();
  if (position >= scrub.max) position = 0;
  play.textContent = "Pause";
  let before = null;
  const tick = (now) => {
    // A hidden tab gets no ticks, and should not skip ahead when it comes back.
    const seconds = Math.min((now - (before ?? now)) / 1000, 0.25);
    before = now;
    show(position + seconds * rate * speed.value);
    if (position < scrub.max) request = requestAnimationFrame(tick);
    else pause();
  };
  request = requestAnimationFrame(tick);
}

function step(pictures) {
  pause();
  show(Math.floor(position) + pictures);
}

async function load(pictureOf) {
  const [option] = chooser.selectedOptions;
  const bytes = Uint8Array.from(atob(option.dataset.film), (letter) => letter.charCodeAt(0));
  const text = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const content = await new Response(text).json();
  if (!option.selected) return; // another was chosen meanwhile
  pause();
  film = content.film;
  labels = [option.dataset.p1, option.dataset.p2];
  notes = labels.map((_, seat) => content.notes.filter((note) => note[1] === seat));
  paint = painter(film.data, labels);
  scrub.max = film.length - 1;
  show(pictureOf?.() ?? Number(option.dataset.opensAt));
  viewer.dataset.showing = option.value;
}

async function watch(game, pictureOf) {
  chooser.value = game;
  await load(pictureOf);
  viewer.scrollIntoView({ block: "center" });
}

// A link such as #game=3&round=2&frame=412. Returns whether this page holds that game.
function follow(fragment) {
  const wanted = new URLSearchParams(fragment.slice(1));
  if (![...chooser.options].some((option) => option.value === wanted.get("game"))) return false;
  watch(wanted.get("game"), () => {
    const start = film.round_starts[(Number(wanted.get("round")) || 1) - 1] ?? 0;
    return start + Math.max((Number(wanted.get("frame")) || 0) - film.first_step, 0);
  });
  return true;
}

chooser.onchange = () => load();
play.onclick = canvas.onclick = toggle;
back.onclick = () => step(-1);
forward.onclick = () => step(1);
scrub.oninput = () => show(Number(scrub.value));
canvas.tabIndex = 0;
viewer.onkeydown = (event) => {
  const actions = { ArrowLeft: back.onclick, ArrowRight: forward.onclick, " ": toggle };
  if (event.key in actions && event.target.tagName !== "SELECT") {
    event.preventDefault();
    actions[event.key]();
  }
};
for (const button of document.querySelectorAll("[data-watch]")) {
  button.onclick = () => watch(button.dataset.watch, () => film.length); // where it went wrong
}
for (const link of document.querySelectorAll("a.bookmark")) {
  link.onclick = () => void (link.hash === location.hash && follow(link.hash));
}
onhashchange = () => follow(location.hash);
if (!follow(location.hash)) load();
