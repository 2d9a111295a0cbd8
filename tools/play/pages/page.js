// What both games' pages share. The server holds the game, and sends each part of it that changes.
const RETRY_MS = 500, GOING_AWAY = 1001;

export const state = { connected: false, game: null, position: null, ending: null };
export const byId = (id) => document.getElementById(id);
let socket, stopped = false;

export function send(type, fields) {
  if (state.connected) socket.send(JSON.stringify({ type, game: state.game.id, ...fields }));
}

// Unchanged text is left alone, so that a screen reader does not repeat it.
export function write(element, text) {
  if (element.textContent !== String(text)) element.textContent = text;
}

export function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

// Calls `onGame` for each new game, and `onChange` after any change. `hasBegun` guards leaving one.
export function follow({ onGame, onChange, hasBegun }) {
  const page = document.body.dataset.page;
  function connect() {
    socket = new WebSocket(`ws://${location.host}/socket`);
    socket.onmessage = ({ data }) => {
      const parts = JSON.parse(data), before = state.game?.id;
      if (parts.game && parts.game.page !== page) return location.reload(); // another run has the port
      if (!parts.game && !state.connected) return; // the first game is yet to open
      Object.assign(state, parts, { connected: true });
      stopped = false;
      if (state.game.id !== before) {
        write(byId("record"), recordOf(state.game));
        onGame();
      }
      onChange();
    };
    socket.onclose = ({ code }) => {
      state.connected = false;
      stopped ||= code === GOING_AWAY;
      onChange();
      retry();
    };
  }
  // Browsers delay a socket by up to a minute after some have failed, so a request goes first.
  const retry = () => setTimeout(() => fetch("/").then(connect, retry), RETRY_MS);
  for (const button of document.querySelectorAll("[data-seat]")) {
    button.onclick = () => {
      const running = state.connected && !state.ending && hasBegun();
      if (running && !confirm("Give up this game? It is stored as your forfeit.")) return;
      send("NewGame", { seat: Number(button.dataset.seat) });
    };
  }
  connect();
}

export function connectionNotice() {
  if (state.connected) return "";
  if (stopped) return "The server has stopped. Start it with the same --out to play on here.";
  return "There is no connection to the server. The game is paused until it is back.";
}

// How the game ended, in brief and in a sentence.
export function verdict() {
  const { scores, culprit, why } = state.ending, { seat, labels } = state.game;
  const [own, other] = [scores[seat], scores[1 - seat]];
  const headline = own === other ? "A tie" : own > other ? "You win" : "You lose";
  const score = culprit ? "by forfeit" : `${own} to ${other}`;
  let sentence = `${headline}, ${score}.`;
  if (culprit === labels[seat]) sentence = `${why} It is stored as your forfeit.`;
  else if (culprit) sentence = `${culprit} forfeits. ${why.trim().split("\n").at(-1)}`;
  return { headline, score, sentence };
}

function recordOf({ record }) {
  const counts = Object.entries(record), games = counts.reduce((sum, [, count]) => sum + count, 0);
  const earlier = counts.map(([how, count]) => `${count} ${how}`).join(", ");
  return `Game ${games + 1}${earlier && ` · ${earlier}`}`;
}
