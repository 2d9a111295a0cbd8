// Plays the embedded films. The game's own script has defined `painter`.

const viewer = document.getElementById("viewer");
const [chooser, play, back, forward, scrub, speed, caption] = [
  "replay", "play", "back", "forward", "scrub", "speed", "caption",
].map((id) => document.getElementById(id));
const canvas = viewer.querySelector("canvas");
const context = canvas.getContext("2d");
const { width, height, rate } = viewer.dataset;
const sharpness = Math.ceil(devicePixelRatio);

let paint = () => "";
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

async function load() {
  const [option] = chooser.selectedOptions;
  const bytes = Uint8Array.from(atob(option.dataset.film), (letter) => letter.charCodeAt(0));
  const text = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const film = await new Response(text).json();
  if (!option.selected) return; // another was chosen meanwhile
  pause();
  paint = painter(film.data, [option.dataset.p1, option.dataset.p2]);
  scrub.max = film.length - 1;
  show(0);
  viewer.dataset.showing = option.value;
}

chooser.onchange = load;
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
  button.onclick = async () => {
    chooser.value = button.dataset.watch;
    await load();
    show(scrub.max); // where it went wrong
    viewer.scrollIntoView({ block: "center" });
  };
}
load();
