// What stands beside the picture: the keys held, what has just happened, the notes and the legend.

const swatch = (colour) => element("i", { className: "swatch", style: `background:${colour}` });

function fillPanel({ labels, paint }) {
  byId("seats").replaceChildren(...labels.map((label, seat) => element("div", {},
    element("b", {}, swatch(paint.colours[seat]), label),
    ...(paint.keys ? [element("span", { className: "keys", role: "img", style: `--lit:${paint.colours[seat]}` })] : []),
  )));
  const entries = (paint.legend ?? []).map(([colour, text]) => element("li", {}, swatch(colour), text));
  if (paint.timelineLegend) entries.push(element("li", {}, `Timeline: ${paint.timelineLegend}`));
  byId("legend").replaceChildren(...entries);
  byId("legend").parentElement.hidden = !entries.length;
}

function updatePanel({ labels, paint, notes, result }, picture) {
  byId("seats").querySelectorAll(".keys").forEach((row, seat) => {
    const keys = paint.keys(picture, seat);
    const text = `Keys held: ${keys.flatMap(([sign, held]) => (held ? [sign] : [])).join(" ") || "none"}`;
    if (row.ariaLabel === text) return;
    row.ariaLabel = text;
    row.replaceChildren(...keys.map(([sign, held]) => element("kbd", { className: held ? "lit" : "" }, sign)));
  });
  const marks = (paint.marks ?? []).filter((mark) => mark.picture === picture);
  const events = marks.map(({ seat, text }) => `${labels[seat]} ${text}`);
  byId("event").textContent = [...events, ...(paint.ending?.(picture, result) ?? [])].join("\n");
  byId("notes").replaceChildren(...labels.flatMap((label, seat) => {
    // A note stays up until the bot's next one, so that it can be read while the film plays.
    const latest = notes.findLast((note) => note[1] === seat && note[0] <= picture);
    return notes.filter((note) => note[1] === seat && note[0] === latest?.[0]).map(([, , time, text]) => {
      return element("p", {}, element("b", {}, `${label}, ${time}: `), text);
    });
  }));
}
