// The head of the page: what was searched, and the answer in a few figures.

function answerFacts(run) {
  const [best, second] = run.structures;
  if (!best) return [];
  if (run.hull) {
    const deepest = deepestCompound(run);
    return [
      factOf("Stable phases", wholeNumber(run.structures.filter((structure) => structure.is_stable).length)),
      deepest && factOf("Deepest compound", phaseLabel(deepest)),
      deepest && factOf("Its formation enthalpy", fixed(deepest.formation_ev_per_atom, 4), "eV/atom"),
    ];
  }
  return [
    factOf("Best structure", phaseLabel(best)),
    factOf("Enthalpy", fixed(best.enthalpy_ev_per_atom, 4), "eV/atom"),
    second?.ties_with_best && factOf("Lead", "A tie"),
    second && !second.ties_with_best && factOf("Lead", milli(second.above_hull_ev_per_atom), "meV/atom"),
    factOf("Found", wholeNumber(best.times_found), best.times_found === 1 ? "time" : "times"),
  ];
}

function showSummary(run) {
  const title = shown.report.title || run.formula;
  document.title = `${title} · Druse`;
  fill(byId("title"), title);
  byId("running").hidden = !run.is_running;

  const stage = run.stage < run.engines.length ? ` (ranked at stage ${run.stage} of ${run.engines.length})` : "";
  const engines = run.engines.join(" → ") + stage;
  fill(
    byId("subtitle"),
    formulaLabel(run.formula),
    ` at ${shortNumber(run.pressure_gpa)} GPa · ${engines} · ${run.folder}`,
  );
  fill(
    byId("headline"),
    answerFacts(run),
    factOf("Candidates", wholeNumber(run.candidates.stage.length)),
    factOf("Generations", wholeNumber(run.generations.at(-1)?.generation ?? 0)),
  );
}

function showPressureChoices(runs, current) {
  const choices = runs.map((run) => [run, `${shortNumber(run.pressure_gpa)} GPa`]);
  const hadFocus = byId("pressures").contains(document.activeElement);
  fill(
    byId("pressures"),
    (runs.length > 7 ? menuOf : segmentsOf)("Pressure", choices, current, (run) => showRun(run)),
  );
  if (hadFocus) byId("pressures").querySelector("select, [aria-pressed=true]").focus();
}
