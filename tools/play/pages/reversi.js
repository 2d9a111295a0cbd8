// Shows the server's boards one by one, and sends the person's moves.
import { byId, connectionNotice, element, follow, send, state, verdict, write } from "./page.js";

const STRIDE = 8, PASS = 64;
const COLOURS = ["black", "white"];
const DISCS = { X: "black", O: "white", ".": "empty" };
const ARROWS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };
// Bots answer at once, which would hide what the person's own move turned.
const PAUSE_MS = matchMedia("(prefers-reduced-motion)").matches ? 0 : 500;

const board = byId("board");
let ply = null, timer = null, objection = "";
// The time that this position has been in sight, ready for a move. `since` is null while it is not.
let thought = 0, since = null;

const isLatest = () => ply === state.position.length - 1;

function phase() {
  if (isLatest() && state.ending) return "over";
  if (!state.connected) return "offline";
  const { seat, legal } = state.position[ply];
  const mayMove = isLatest() && seat === state.game.seat && legal.some((it) => it !== PASS);
  return mayMove ? "yours" : "waiting";
}

function timeThought() {
  const now = performance.now();
  if (since !== null) thought += now - since;
  since = ply !== null && phase() === "yours" && !document.hidden ? now : null;
}

function choose(square) {
  const action = Number(square.dataset.action);
  const objections = { over: "The game is over.", waiting: "It is not your turn yet." };
  objection = objections[phase()] ?? "";
  if (phase() === "yours" && state.position[ply].legal.includes(action)) {
    timeThought();
    send("Move", { ply, action, think_ms: thought });
  } else objection ||= `${square.id} is not a legal move. Choose a marked square.`;
  draw();
}

function lay(size) {
  const hadFocus = board.contains(document.activeElement);
  board.style.setProperty("--size", size);
  board.replaceChildren();
  for (let row = 0; row < size; row++) {
    for (let column = 0; column < size; column++) {
      const square = element("button", "", element("i", ""));
      square.id = "abcdefgh"[column] + (row + 1);
      square.tabIndex = row || column ? -1 : 0;
      Object.assign(square.dataset, { action: STRIDE * row + column, edge: row && column ? "" : square.id });
      square.onclick = () => choose(square);
      board.append(square);
    }
  }
  if (hadFocus) board.firstChild.focus();
}

// The passes since the person last placed a disc. They stay in the status until the next.
function passes() {
  const { seat, labels } = state.game;
  let own = 0, theirs = 0;
  for (let at = ply; at > 0; at--) {
    const isOwn = state.position[at - 1].seat === seat, passed = state.position[at].played === PASS;
    if (isOwn && !passed) break;
    if (passed) isOwn ? own++ : theirs++;
  }
  if (own) return `You had no move and passed${own > 1 ? ` ${own} times` : ""}. `;
  return theirs ? `${labels[1 - seat]} had no move and passed. ` : "";
}

function draw() {
  write(byId("notice"), connectionNotice() || objection);
  if (ply === null) return;
  const shown = state.position[ply], now = phase(), marks = shown.rows.join("");
  [...board.children].forEach((square, place) => {
    const action = Number(square.dataset.action), disc = DISCS[marks[place]];
    const isLegal = now === "yours" && shown.legal.includes(action), isLast = action === shown.played;
    square.firstChild.className = `disc ${disc}`;
    square.classList.toggle("legal", isLegal);
    square.classList.toggle("last", isLast);
    square.ariaLabel = `${square.id}, ${isLegal ? "legal move" : disc}${isLast ? ", last move" : ""}`;
  });
  COLOURS.forEach((colour, seat) => {
    const card = byId(colour), you = seat === state.game.seat ? " (you)" : "";
    write(card.querySelector(".name"), state.game.labels[seat] + you);
    write(card.querySelector(".score"), shown.scores[seat]);
    card.classList.toggle("to-move", now !== "over" && seat === shown.seat);
  });
  const waiting = shown.seat === state.game.seat ? "…" : "Thinking…";
  const texts = { yours: "Your move.", offline: "Paused.", waiting };
  write(byId("status"), passes() + (texts[now] ?? verdict().sentence));
  Object.assign(board.dataset, { ply, phase: now });
  timeThought();
}

function advance() {
  if (ply === null && state.position) {
    ply = state.position.length - 1;
    lay(state.position[0].rows.length);
  }
  draw();
  if (ply === null || timer !== null || isLatest()) return;
  const [shown, next] = state.position.slice(ply);
  const isOwnMove = shown.seat === state.game.seat && next.played !== PASS;
  const pauses = isOwnMove ? 0 : shown.played === PASS ? 2 : 1;
  timer = setTimeout(() => {
    [timer, objection, thought, since] = [null, "", 0, null];
    ply++;
    advance();
  }, pauses * PAUSE_MS);
}

// The board is one stop for Tab, at the square that was last chosen.
board.addEventListener("focusin", ({ target }) => {
  for (const square of board.children) square.tabIndex = square === target ? 0 : -1;
});
addEventListener("keydown", (event) => {
  if (!(event.key in ARROWS) || event.altKey || event.ctrlKey || event.metaKey || ply === null) return;
  event.preventDefault();
  const from = board.querySelector("[tabindex='0']"), [down, right] = ARROWS[event.key];
  const to = String.fromCharCode(from.id.charCodeAt(0) + right) + (Number(from.id[1]) + down);
  ((from === document.activeElement && byId(to)) || from).focus();
});
document.addEventListener("visibilitychange", timeThought);

follow({
  onGame() {
    clearTimeout(timer);
    [ply, timer, objection, thought, since] = [null, null, "", 0, null];
  },
  onChange: advance,
  hasBegun: () => state.position?.length > 1 + state.game.seat,
});
