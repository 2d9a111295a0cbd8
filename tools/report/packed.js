// The page's data: the replays that it holds, or that its site holds beside it.

const site = byId("viewer")?.dataset.site;
const records = new Map(Object.entries(JSON.parse(byId("records")?.textContent ?? "{}")));
let suggested = null; // the game to show while the address names none

const canShow = (number) => (site ? /^\d+$/.test(number) : records.has(`${number}`));

// The record of a replay, or undefined if there is none.
async function recordOf(number) {
  if (!(site && canShow(number))) return records.get(number);
  const script = element("script", { src: `${site}/${number}.js` });
  await new Promise((resolve) => {
    script.onload = script.onerror = resolve;
    document.head.append(script);
  });
  script.remove();
  return script.record;
}

window.receiveReplay = (record) => (document.currentScript.record = record);

function unpacked(packed) {
  const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}
