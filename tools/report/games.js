// The list of games, a page at a time, under the filters that the address gives.

const PAGE_ROWS = 10;
const FILTERS = ["bot", "against", "result", "fault"];
const bots = [...byId("bot").options].slice(1).map((option) => option.value);
const games = await unpacked(byId("games").dataset.packed);
let filters = null;
let matches = []; // rows of `games`
let firstRow = 0;

const isWatchable = (row) => games.steps[row] > 0 && canShow(games.number[row]);

// The result is that of the chosen bot. Without one it is that of P1, or of whoever met `against`.
function passes(row, { bot, against, result, fault }) {
  const [p1, p2, ending] = [bots[games.p1[row]], bots[games.p2[row]], games.ending[row]];
  const swapped = bot ? p2 === bot : p1 === against;
  const [own, other] = swapped ? [p2, p1] : [p1, p2];
  const lead = Math.sign(games.p1_score[row] - games.p2_score[row]) * (swapped ? -1 : 1);
  return (!bot || bot === own) && (!against || against === other)
    && (!result || result === ["lost", "drawn", "won"][lead + 1])
    && (!fault || (ending === "normal" ? fault === "none" : fault === "any" || fault === ending));
}

function rowFor(row) {
  const [number, ending, scores] = [games.number[row], games.ending[row], [games.p1_score[row], games.p2_score[row]]];
  const [first, second] = [games.p1, games.p2].map((column, seat) => {
    const lead = scores[seat] - scores[1 - seat];
    const forfeit = ending !== "normal" && lead < 0 ? [element("small", {}, `forfeited (${ending})`)] : [];
    return element("td", { className: lead > 0 ? "name winner" : "name" }, bots[column[row]], ...forfeit);
  });
  const href = fragmentWith({ game: number, round: "", frame: "" });
  // For a game that the page lacks, the viewer says how to get it.
  const link = element("a", { href }, isWatchable(row) ? "Watch" : "How?");
  link.ariaLabel = isWatchable(row) ? `Watch game ${number}` : `How to watch game ${number}`;
  return element("tr", {},
    element("td", {}, number), first, element("td", { className: "score" }, scores.join(":")), second,
    element("td", { className: "steps" }, games.steps[row].toLocaleString("en")),
    element("td", {}, byId("viewer") && games.steps[row] ? link : "none"));
}

function showRows(start) {
  const rows = matches.slice((firstRow = start), start + PAGE_ROWS);
  const [from, to, total] = [start + 1, start + rows.length, matches.length].map((it) => it.toLocaleString("en"));
  byId("games").querySelector("tbody").replaceChildren(...rows.map(rowFor));
  byId("count").textContent = rows.length ? `${from} to ${to} of ${total}` : "No listed game passes these filters.";
  byId("earlier").disabled = !start;
  byId("later").disabled = start + PAGE_ROWS >= matches.length;
}

followers.push(() => {
  const wanted = Object.fromEntries(FILTERS.map((name) => [name, address().get(name) ?? ""]));
  if (JSON.stringify(wanted) !== JSON.stringify(filters)) {
    filters = wanted;
    for (const name of FILTERS) byId(name).value = filters[name];
    byId("whose").textContent = filters.bot ? "The bot's result" : filters.against ? "Result against it" : "P1's result";
    matches = [...games.number.keys()].filter((row) => passes(row, filters));
    showRows(0);
  }
  const first = matches.find(isWatchable);
  const chooses = site || Object.values(filters).some(Boolean);
  suggested = chooses && first !== undefined ? `${games.number[first]}` : null;
});

for (const name of FILTERS) {
  byId(name).onchange = () => {
    amendNow();
    amend({ [name]: byId(name).value });
    follow();
  };
}
for (const [button, other, rows] of [["earlier", "later", -PAGE_ROWS], ["later", "earlier", PAGE_ROWS]]) {
  byId(button).onclick = () => {
    showRows(firstRow + rows);
    if (byId(button).disabled) byId(other).focus();
  };
}
