// What the page is showing: one run, and one of its structures.

const shown = {
  report: null, // all the data
  run: null, // the report itself, or one of its pressures
  structures: new Map(), // the run's listed structures by id
  chosen: null,
};

/** The panels that follow the choice listen for this event. An id that is not listed is ignored. */
function choose(id) {
  if (!shown.structures.has(id)) return;
  shown.chosen = shown.structures.get(id);
  document.dispatchEvent(new Event("choice"));
}

/** One row of the run's columns of candidates. */
function candidateOf(run, id) {
  const columns = run.candidates;
  const i = id - 1;
  return {
    id,
    stage: columns.stage[i],
    generation: columns.generation[i],
    operator: run.operators[columns.operator[i]],
    status: run.statuses[columns.status[i]],
    parents: [columns.parent[i], columns.other_parent[i]].filter((parent) => parent > 0 && parent < id),
    enthalpy: columns.enthalpy[i],
    height: columns.height[i],
    volume: columns.volume[i],
    space_group: columns.space_group[i],
    formula: run.formulas[columns.formula[i]] ?? "",
  };
}

/** For each status, whether its enthalpy is that of a minimum. */
const restingStatuses = (run) => run.statuses.map((status) => status === "relaxed" || status === "rough");

/** The lines of a tooltip. */
function describeCandidate(run, id) {
  const candidate = candidateOf(run, id);
  return [
    phaseLabel(shown.structures.get(id) ?? candidate),
    `${heightName(run)}: ${milli(candidate.height)} meV/atom`,
    `${fixed(candidate.enthalpy, 4)} eV/atom, ${fixed(candidate.volume, 2)} Å³/atom`,
    quietText(`id ${id}, ${operatorLabel(candidate.operator)}, ${candidate.status}`),
  ];
}

/** A button that chooses a structure, and is pressed while that is the chosen one. */
function chipOf(structure) {
  const attributes = { type: "button", "data-chooses": structure.id, click: () => choose(structure.id) };
  return html("button", attributes, phaseLabel(structure));
}

function markChosenChips() {
  for (const chip of document.querySelectorAll("[data-chooses]")) {
    chip.setAttribute("aria-pressed", Number(chip.dataset.chooses) === shown.chosen?.id);
  }
}
