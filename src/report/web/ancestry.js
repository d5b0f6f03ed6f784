// Where a structure came from: its line of descent, back to a candidate without parents.

/** Follows first parents. A parent always has a lower id, so the line ends. */
function lineOfDescent(run, id) {
  const line = [candidateOf(run, id)];
  while (line.at(-1).parents.length > 0) line.push(candidateOf(run, line.at(-1).parents[0]));
  return line;
}

/** Counts through both parents. */
function countAncestors(run, id) {
  const { parent, other_parent } = run.candidates;
  const family = new Set([id]);
  for (const member of family) {
    for (const next of [parent[member - 1], other_parent[member - 1]]) if (next > 0) family.add(next);
  }
  return family.size - 1;
}

function showAncestry(run, id) {
  byId("ancestry").hidden = !id;
  if (!id) return;
  const line = lineOfDescent(run, id);
  const [, highest] = extentOf(line.map((candidate) => candidate.height ?? 0));
  const idLabel = (c) =>
    c.id !== id && shown.structures.has(c.id) ? linkButton(c.id, () => choose(c.id), "Choose it") : c.id;
  const origin = ({ operator, parents: [, other] }) => [
    operatorLabel(operator),
    other ? [quietText(" with "), linkButton(other, () => showAncestry(run, other), "Follow this parent")] : null,
  ];
  const bar = ({ height }) => meterOf([["var(--soft)", Math.max(0, height ?? 0) / Math.max(highest, 1e-3)]]);
  const columns = [
    { name: "Id", kind: "descent", cell: idLabel },
    { name: "Made by", cell: origin },
    run.engines.length > 1 && { name: "Stage", kind: "number", cell: (c) => c.stage },
    { name: "Generation", kind: "number", cell: (c) => c.generation || "–" },
    { name: "Cell", cell: (c) => formulaLabel(c.formula) },
    { name: "Space group", cell: groupCell },
    { name: heightName(run), unit: "meV/atom", kind: "number", cell: (c) => milli(c.height) },
    { name: "", kind: "wide", cell: bar },
  ];
  fill(byId("ancestry-table"), tableOf(columns.filter(Boolean), line));

  const ancestors = countAncestors(run, id);
  fill(
    byId("ancestry-note"),
    ancestors > 0 ? `${countOf(ancestors, "ancestor")}; the direct line, newest first` : "It has no parents",
  );
  const chosen = shown.chosen.id;
  fill(byId("ancestry-tools"), id !== chosen && linkButton(`Back to ${chosen}`, () => showAncestry(run, chosen)));
}
