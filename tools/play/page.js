// The server holds the game. This page shows its positions one by one, and sends clicks.
const STRIDE = 8, PASS = 64;
const COLOURS = ["black", "white"];
const DISCS = { X: "black", O: "white", ".": "empty" };
// Bots answer at once, which would hide what the person's own move turned.
const PAUSE_MS = matchMedia("(prefers-reduced-motion)").matches ? 0 : 500;

const [board, status, notice] = ["board", "status", "notice"].map((id) => document.getElementById(id));
let state = null, ply = 0, timer = null;

async function post(path, body) {
  const response = await fetch(path, { method: "POST", body: JSON.stringify(body) });
  return response.json();
}

async function request(path, body) {
  notice.textContent = "";
  const answer = await post(path, body).catch(() => ({ error: "The server has stopped." }));
  if (answer.error) notice.textContent = answer.error;
}

function lay(size) {
  board.style.setProperty("--size", size);
  board.replaceChildren();
  for (let row = 0; row < size; row++) {
    for (let column = 0; column < size; column++) {
      const square = document.createElement("button"), action = STRIDE * row + column;
      square.id = "abcdefgh"[column] + (row + 1);
      Object.assign(square.dataset, { action, edge: row && column ? "" : square.id });
      square.append(document.createElement("i"));
      square.onclick = () => request("/move", { action, game: state.game, ply });
      board.append(square);
    }
  }
}

function verdict(frame) {
  const own = frame.scores[state.seat], other = frame.scores[1 - state.seat];
  const { culprit, detail } = state.ending;
  if (culprit) return `${culprit} forfeits. ${detail.trim().split("\n").at(-1)}`;
  const result = own === other ? "A tie" : own > other ? "You win" : "You lose";
  return `${result}, ${own} to ${other}.`;
}

function draw() {
  const frame = state.frames[ply], current = ply === state.frames.length - 1;
  const legal = current ? state.legal : [], over = current && state.ending;
  const marks = frame.rows.join("");
  [...board.children].forEach((square, place) => {
    const action = Number(square.dataset.action), disc = DISCS[marks[place]];
    square.firstChild.className = `disc ${disc}`;
    square.classList.toggle("legal", legal.includes(action));
    square.classList.toggle("last", action === frame.played);
    square.ariaLabel = `${square.id}, ${legal.includes(action) ? "legal move" : disc}`;
  });
  COLOURS.forEach((colour, seat) => {
    const card = document.getElementById(colour), name = card.querySelector(".name");
    name.textContent = name.title = seat === state.seat ? `${state.person} (you)` : state.bot;
    card.querySelector(".score").textContent = frame.scores[seat];
    card.classList.toggle("to-move", !over && seat === frame.seat);
  });
  const passer = frame.seat === state.seat ? state.bot : "You";
  const passed = frame.played === PASS ? `${passer} had no move and passed. ` : "";
  const waiting = frame.seat === state.seat ? "…" : "Thinking…";
  status.textContent = over ? verdict(frame) : passed + (legal.length ? "Your move." : waiting);
  Object.assign(board.dataset, { ply, phase: over ? "over" : legal.length ? "yours" : "waiting" });
}

function advance() {
  draw();
  if (timer !== null || ply === state.frames.length - 1) return;
  const ownMove = state.frames[ply].seat === state.seat && state.frames[ply + 1].played !== PASS;
  const pauses = ownMove ? 0 : state.frames[ply].played === PASS ? 2 : 1;
  timer = setTimeout(() => { timer = null; ply++; advance(); }, pauses * PAUSE_MS);
}

async function follow() {
  for (;;) {
    const before = state, next = await post("/state", { seen: state?.version ?? -1 });
    if (!next.frames.length) continue;
    state = next;
    if (state.game !== before?.game) {
      clearTimeout(timer);
      timer = null;
      ply = before ? 0 : state.frames.length - 1;
      lay(state.frames[0].rows.length);
    }
    advance();
  }
}

for (const button of document.querySelectorAll("[data-colour]")) {
  button.onclick = () => {
    const begun = state && !state.ending && state.frames.length > 1 + state.seat;
    if (!begun || confirm("Give up this game?")) request("/new", { colour: button.dataset.colour });
  };
}
follow().catch(() => { notice.textContent = "The server has stopped."; });
