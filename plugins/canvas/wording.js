// Names and results, as the built-in drawings write them.

// Both bots' names in `length` letters. A long one loses its middle, unless that is where they differ.
function shortNames(labels, length) {
  const [spellings, half] = [labels.map((label) => [...label]), Math.floor(length / 2)];
  const names = spellings.map((letters) => {
    return (letters.length > length ? [...letters.slice(0, half - 1), "…", ...letters.slice(-half)] : letters).join("");
  });
  if (names[0] !== names[1] || labels[0] === labels[1]) return names;
  const start = Math.max(0, spellings[0].findIndex((letter, at) => letter !== spellings[1][at]) - half + 2);
  return spellings.map((letters) => `…${letters.slice(start, start + length - 2).join("")}…`);
}

function winnerOf([first, second]) {
  return first === second ? null : Number(second > first);
}

// A line for a game's scores, and another if it was forfeited.
function resultLines({ scores, fault }, names) {
  const [winner, score] = [winnerOf(scores), `${Math.max(...scores)}:${Math.min(...scores)}`];
  if (winner === null) return [`Drawn ${score}`];
  return [`${names[winner]} wins ${score}`, ...(fault ? [`${names[1 - winner]} forfeits (${fault})`] : [])];
}
