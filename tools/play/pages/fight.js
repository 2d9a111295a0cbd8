// The page is the fight's clock: 60 times a second it sends the keys, and the server plays a frame.
// The fight therefore stops whenever the page does. drawing.js has defined `fightPainter`.
import { watchControls } from "./controls.js";
import { markMoves, moveTables } from "./moves.js";
import { byId, connectionNotice, follow, send, state, verdict, write } from "./page.js";

const FRAME_MS = 1000 / 60;
const MAX_AHEAD = 3; // frames asked for and not yet received
const READY_MS = 900, RESULT_MS = 2500, SILENCE_MS = 1000, WATCHING_MS = 200;
const FIGHT_BANNER_FRAMES = 24, TRAIL_FRAMES = 30;
const COMPACT_WIDTH = 600;

const [canvas, pad, moves, toggle] = ["stage", "pad", "moves", "toggle"].map(byId);
const context = canvas.getContext("2d", { alpha: false });
const lights = [...pad.querySelectorAll("[data-key]")];
let paint = null, compact = false, changed = false, drawnPhase = null;
let running = false; // whether this tab drives the fight
let stalled = false; // whether it was paused for want of an answer
let waitsUntil = 0; // the end of the "Ready" or of a round's result
let watchesUntil = 0; // while another tab drives it
let due = 0, ticks = [0, 0]; // the times of the next frame and of the last two ticks
let nextTick = 0, silence = 0; // the handles of a request and of a timer
let asked = 0, shownRound = null;
let trail = []; // the HP on the last few frames, for the red ends of the bars

const me = () => state.position.snapshot.fighters[state.game.seat];

function phase() {
  if (state.ending) return "over";
  if (!state.connected) return "offline";
  if (!state.position) return "loading";
  if (!running) return performance.now() < watchesUntil ? "watching" : "paused";
  if (state.position.final_hp) return "result";
  return performance.now() < waitsUntil ? "ready" : "playing";
}

function run(on) {
  [running, stalled] = [on && state.connected, false];
  waitsUntil = performance.now() + READY_MS;
  changed = true;
  requestTick();
}

function stall() {
  run(false);
  stalled = true;
}

function requestTick() {
  clearTimeout(silence);
  nextTick ||= requestAnimationFrame(tick);
}

function startOrPause() {
  if (state.ending) send("NewGame", { seat: state.game.seat });
  else run(!running);
}

// Asks for the frames that are due.
function ask(now, keys) {
  const { round, frame } = state.position;
  // A screen of about 60 Hz gets one frame on each refresh. As in the engines, time lost to a late
  // frame is not made up, since that would skip the next. A slower screen needs several at once.
  const [before, last] = ticks, isOneFrame = (gap) => Math.abs(gap - FRAME_MS) < 1;
  if (isOneFrame(now - last)) due = now;
  else if (isOneFrame(last - before) || now - due > 2 * FRAME_MS) due = Math.max(due, now);
  asked = Math.max(asked, frame);
  for (; due <= now + FRAME_MS / 4 && asked < frame + MAX_AHEAD; due += FRAME_MS) {
    send("Keys", { round, frame: ++asked, keys });
    controls.forgetTaps();
  }
}

function tick(now) {
  const keys = controls.read(), current = phase();
  if (current === "playing") ask(now, keys);
  else controls.forgetTaps();
  if (current === "result" && now > waitsUntil) {
    send("NextRound", { round: state.position.round });
    waitsUntil = Infinity;
  }
  const lit = current === "playing" ? me().keys : keys;
  for (const light of lights) light.classList.toggle("lit", Boolean(lit & light.dataset.key));
  if (changed || current !== drawnPhase) draw(current);
  [changed, drawnPhase, ticks, nextTick] = [false, current, [ticks[1], now], 0];
  // After a key's press, Chromium holds messages back until any tick that has been requested.
  // So while a frame is on its way, it is left to that frame's arrival to request one.
  if (current === "playing" && asked > state.position.frame) silence = setTimeout(stall, SILENCE_MS);
  else requestTick();
}

// The banner on the stage, and the status line.
function describe(current) {
  if (current === "over") {
    const { headline, score, sentence } = verdict();
    return [[headline, score], sentence];
  }
  if (current === "offline") return [["Paused", "No connection"], "Paused."];
  if (current === "loading") return [null, "Starting…"];
  const { round, frame, final_hp: hp } = state.position, { seat, setting } = state.game;
  if (hp) {
    const lead = hp[seat] - hp[1 - seat];
    const result = lead ? `You ${lead > 0 ? "win" : "lose"} round ${round}` : `Round ${round} is drawn`;
    const ending = setting.hp[seat] && hp.includes(0) ? "K.O." : "Time";
    return [[ending, result], `${result}, with ${hp[seat]} HP to ${hp[1 - seat]}.`];
  }
  const side = `You start on the ${seat ? "right" : "left"}`;
  if (current === "watching") return [null, "Another tab is playing."];
  if (current === "paused" && frame) return [["Paused", "Press Enter or Resume"], "Paused."];
  if (current === "paused") return [[`Round ${round}`, "Press Enter or Start"], `${side}.`];
  if (current === "ready") return [frame ? ["Ready…"] : [`Round ${round}`, side], "Get ready."];
  return [frame < FIGHT_BANNER_FRAMES ? ["Fight!"] : null, `Round ${round}.`];
}

function draw(current) {
  const [banner, status] = describe(current);
  write(byId("status"), status);
  write(byId("notice"), connectionNotice() || (stalled ? "The server was slow to answer, so the fight has paused." : ""));
  const resting = state.position?.frame ? "Resume" : "Start";
  write(toggle, current === "over" ? "Play again" : running ? "Pause" : resting);
  canvas.dataset.phase = current;
  if (!state.position) return;
  const { snapshot, round, wins, frame } = state.position;
  const scale = canvas.width / state.game.size[0];
  context.setTransform(scale, 0, 0, scale, 0, 0);
  paint(context, snapshot, { round, wins, banner, compact, earlierHp: trail[0], boxes: byId("boxes").checked });
  Object.assign(canvas.dataset, { round, frame, keys: me().keys });
  markMoves(moves, me());
}

function fitCanvas() {
  if (!state.game) return;
  const [width, height] = state.game.size;
  compact = canvas.clientWidth < COMPACT_WIDTH;
  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.round((canvas.width * height) / width);
  changed = true;
}

function onGame() {
  const { setting, labels, seat, character, attacks } = state.game;
  paint = fightPainter(setting, labels.map((label, at) => (at === seat ? `${label} (you)` : label)));
  write(byId("title"), `${labels[seat]} against ${labels[1 - seat]}`);
  write(byId("character"), character);
  byId("tables").replaceChildren(...moveTables(attacks));
  if (document.activeElement.dataset.seat) toggle.focus({ preventScroll: true });
  run(false);
  fitCanvas();
}

function onChange() {
  const { position, connected, ending } = state;
  const round = connected && position && `${state.game.id} ${position.round} ${!position.final_hp}`;
  const now = performance.now();
  if (round !== shownRound) {
    [asked, trail] = [0, []];
    waitsUntil = now + (position?.final_hp ? RESULT_MS : READY_MS);
  } else if (position?.frame > asked) watchesUntil = now + WATCHING_MS;
  if (position) trail = [...trail.slice(-TRAIL_FRAMES), position.snapshot.fighters.map(({ hp }) => hp)];
  [shownRound, changed] = [round, true];
  if (!connected || ending) run(false);
  requestTick();
}

const controls = watchControls(pad, { isPlaying: () => running, onStart: startOrPause });
toggle.onclick = canvas.onclick = startOrPause;
byId("boxes").onchange = () => (changed = true);
addEventListener("keydown", (event) => {
  if (event.key === "Escape") run(false);
  if (event.key === "Enter" && !event.repeat && !event.target.matches("button")) startOrPause();
});
addEventListener("blur", () => run(false));
document.addEventListener("visibilitychange", () => run(false));
addEventListener("resize", fitCanvas);
follow({ onGame, onChange, hasBegun: () => state.position?.frame > 0 || state.position?.round > 1 });
requestTick();
