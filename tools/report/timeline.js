// The timeline under the picture: a curve for each seat, a tick for each mark, and the rounds.

const MAX_ROUNDS_NAMED = 12;

function drawTimeline({ length, round_starts: starts }, { curves = [], marks = [], colours, background }) {
  const [svg, last] = [byId("timeline").querySelector("svg"), Math.max(length - 1, 1)];
  const path = (d, stroke, width) => {
    const made = document.createElementNS(svg.namespaceURI, "path");
    for (const [name, value] of Object.entries({ d, stroke, "stroke-width": width })) made.setAttribute(name, value);
    return made;
  };
  const [low, high] = [Math.min, Math.max].map((pick) => curves.flat().reduce((one, other) => pick(one, other), 0));
  const height = (value) => (76 - (68 * (value - low)) / (high - low || 1)).toFixed(1);
  const steps = (values) => values.map((value, at) => {
    if (starts.includes(at)) return `${at ? `H${at}` : ""}M${at} ${height(value)}`;
    return value === values[at - 1] ? "" : `H${at}V${height(value)}`;
  }).join("");
  const ticks = (seat) => marks.filter((mark) => mark.seat === seat).map((mark) => `M${mark.picture} ${81 + 9 * seat}v8`);

  svg.setAttribute("viewBox", `0 0 ${last} 100`);
  svg.replaceChildren(
    path(starts.slice(1).map((start) => `M${start} 0V100`).join(""), "#ffffff66", 1),
    ...curves.map((values, seat) => path(`${steps(values)}H${last}`, colours[seat], 2)),
    ...colours.map((colour, seat) => path(ticks(seat).join(""), colour, 1.5)),
  );
  byId("timeline").style.background = background ?? "";
  const named = starts.length > 1 && starts.length <= MAX_ROUNDS_NAMED ? starts : [];
  byId("rounds").replaceChildren(...named.map((start, index) => {
    return element("span", { style: `left:${(100 * start) / last}%` }, `R${index + 1}`);
  }));
}

// Calls `seek` with the part of the timeline, from 0 to 1, at which it is pressed or dragged.
function onTimeline(seek) {
  const timeline = byId("timeline");
  timeline.onpointerdown = timeline.onpointermove = (event) => {
    if (event.type === "pointerdown" && !event.button) timeline.setPointerCapture(event.pointerId);
    const { left, width } = timeline.querySelector("svg").getBoundingClientRect();
    if (timeline.hasPointerCapture(event.pointerId)) seek((event.clientX - left) / width);
  };
}
