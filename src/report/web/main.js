// Starts the page, and tells the panels when the run, the chosen structure or the theme changes.
// The scripts are joined in order of name, so no file may use another's names before this one starts.

/** Shows one run, with the structure `id` chosen if it is listed, and otherwise the best. */
function showRun(run, id) {
  if (run === shown.run) choose(id);
  else drawRun(run, id);
}

function drawRun(run, id) {
  shown.run = run;
  shown.structures = new Map(run.structures.map((structure) => [structure.id, structure]));
  shown.chosen = shown.structures.get(id) ?? deepestCompound(run) ?? run.structures[0] ?? null;
  if (shown.report.runs) showPressureChoices(shown.report.runs, run);
  for (const show of [showSummary, showRanking, showPhononChoices, showOperators, showSettings]) show(run);
  drawRunPlots(run);
  drawChoice();
}

function drawRunPlots(run) {
  for (const show of [showHull, showProgress, showLandscape]) show(run);
}

function drawChoice() {
  const { run, chosen } = shown;
  showStructure(run, chosen);
  showPhonons(chosen?.phonons);
  showAncestry(run, chosen?.id);
  if (run.hull) showDecomposition(run, chosen);
  for (const mark of [markChosenRow, markChosenChips, markChosenPoints, markChosenComposition]) mark();
}

/** Canvases do not follow the style sheet, so they are drawn again. */
function setTheme(isDark) {
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
  fill(byId("theme"), isDark ? "Light" : "Dark").onclick = () => setTheme(!isDark);
  if (!shown.run) return;
  showPressureSeries(shown.report.series);
  drawRunPlots(shown.run);
  drawChoice();
}

document.addEventListener("DOMContentLoaded", () => {
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  prefersDark.addEventListener("change", () => setTheme(prefersDark.matches));
  setTheme(prefersDark.matches);

  document.addEventListener("choice", drawChoice);
  document.addEventListener("scroll", hideTooltip, { capture: true, passive: true });
  byId("download").addEventListener("click", downloadCif);

  const report = JSON.parse(byId("data").textContent);
  byId("data").remove();
  shown.report = report;
  showRun(report.runs?.[0] ?? report);
  showPressureSeries(report.series);
  document.body.dataset.ready = "true";
});
