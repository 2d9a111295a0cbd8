// The move list. Its arrows turn round with the fighter, so they are always the ones to press.
import { element } from "./page.js";

// Levers are numpad digits for one who faces right. Each has a name, and an angle from forward.
const LEVERS = {
  6: ["forward", 0], 3: ["down and forward", 45], 2: ["down", 90], 1: ["down and back", 135],
  4: ["back", 180], 8: ["up", 270],
};
const MOVEMENT = [
  ["6", "Walk forward"], ["66", "Dash"], ["44", "Step back"], ["8", "Jump"], ["2", "Crouch"],
  ["4", "Guard high and overhead attacks"], ["1", "Guard high and low attacks"],
];
const COLUMNS = { damage: "Damage", startup: "Start-up", cost: "Energy" };

function keysCell(spelling) {
  const keys = [...spelling.replace("5", "")].map((key) => {
    if (!(key in LEVERS)) return element("kbd", `button-${key}`, key);
    const arrow = Object.assign(element("i", "arrow"), { role: "img", ariaLabel: LEVERS[key][0] });
    arrow.style.setProperty("--angle", `${LEVERS[key][1]}deg`);
    return arrow;
  });
  return element("th", "keys", ...keys);
}

function table(title, headings, rows) {
  const head = element("tr", "", ...headings.map((text) => element("th", "", text)));
  return element("table", "", element("caption", "", title), element("thead", "", head), element("tbody", "", ...rows));
}

function attackRow(attack) {
  const name = element("td", "move", attack.kind, element("small", "", attack.name));
  const figures = Object.keys(COLUMNS).map((column) => element("td", column, attack[column] || "–"));
  const row = element("tr", "", keysCell(attack.keys), name, ...figures);
  Object.assign(row.dataset, { action: attack.action, cost: attack.cost });
  return row;
}

export function moveTables(attacks) {
  const isSpecial = ({ keys }) => keys.length > 2;
  const groups = {
    "Special moves": attacks.filter((it) => !it.in_air && isSpecial(it)),
    "On the ground": attacks.filter((it) => !it.in_air && !isSpecial(it)),
    "In the air": attacks.filter((it) => it.in_air),
  };
  const headings = ["Keys", "Attack", ...Object.values(COLUMNS)];
  const movement = MOVEMENT.map(([keys, name]) => element("tr", "", keysCell(keys), element("td", "move", name)));
  return [
    table("Moving and guarding", ["Keys", "Move"], movement),
    ...Object.entries(groups).map(([title, members]) => table(title, headings, members.map(attackRow))),
  ];
}

// Marks the attack that the fighter made last, and those for which it lacks the energy.
export function markMoves(list, { action, energy, facing_right }) {
  const rows = [...list.querySelectorAll("[data-action]")];
  const latest = rows.find((row) => Number(row.dataset.action) === action);
  list.classList.toggle("facing-left", !facing_right);
  for (const row of rows) {
    if (latest) row.classList.toggle("latest", row === latest);
    row.classList.toggle("too-costly", row.dataset.cost > energy);
  }
}
