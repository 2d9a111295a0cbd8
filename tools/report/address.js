// The address holds what the page shows, as in #bot=mcts&game=3&round=2&frame=412, so that links,
// Back, Forward and reloading all work alike.

const byId = (id) => document.getElementById(id);
const address = () => new URLSearchParams(location.hash.slice(1));
const followers = []; // functions that bring a part of the page in line with the address
let pending = null;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// The present address with some changes. An empty value removes its name.
function fragmentWith(changes) {
  const fields = Object.entries({ ...Object.fromEntries(address()), ...changes });
  return `#${new URLSearchParams(fields.filter(([, value]) => value !== ""))}`;
}

function amend(changes) {
  history.replaceState(history.state, "", fragmentWith(changes));
}

// Browsers ignore a page that changes its address too often, as a held key would.
function amendSoon(changes) {
  dropPending();
  pending = { changes, timer: setTimeout(amendNow, 200) };
}

function amendNow() {
  if (pending) amend(pending.changes);
  dropPending();
}

function dropPending() {
  clearTimeout(pending?.timer);
  pending = null;
}

function go(fragment, state = null) {
  amendNow();
  history[fragment === location.hash ? "replaceState" : "pushState"](state, "", fragment);
  follow();
}

// An address that is new in the history also scrolls to what it names. Back and Forward do not.
async function follow() {
  dropPending();
  const named = history.state ? null : address().has("game") ? "viewer" : address().has("bot") && "games";
  history.replaceState("seen", "");
  for (const follower of followers) await follower();
  byId(named)?.focus({ preventScroll: true });
  byId(named)?.scrollIntoView();
}

addEventListener("hashchange", follow);
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  go(link.hash);
});
