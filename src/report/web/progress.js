// The lowest enthalpy against generation.

/** The lowest minimum of each generation of the first stage, which shows how widely the search was looking. */
function generationMinima(run) {
  const { stage, generation, status, enthalpy } = run.candidates;
  const isResting = restingStatuses(run);
  const lowest = new Map();
  for (let i = 0; i < stage.length; ++i) {
    if (stage[i] !== 1 || generation[i] === 0 || !isResting[status[i]]) continue;
    if (lowest.get(generation[i])?.y <= enthalpy[i]) continue;
    lowest.set(generation[i], { x: generation[i], y: enthalpy[i], id: i + 1 });
  }
  return [...lowest.values()];
}

function showProgress(run) {
  const history = run.generations.filter((entry) => entry.lowest_so_far != null);
  fill(byId("progress-legend"));
  if (history.length === 0) {
    clearPlot("progress-plot", "No generation has a result yet.");
    return;
  }
  const steps = history
    .filter((entry, i) => entry.lowest_so_far !== history[i - 1]?.lowest_so_far || i === history.length - 1)
    .map(({ generation: x, lowest_so_far: y }) => ({
      x,
      y,
      info: () => [`Generation ${x}`, `${fixed(y, 5)} eV/atom`],
    }));

  // The axis covers the record and most generations, and leaves out a few poor ones.
  const minima = run.hull ? [] : generationMinima(run);
  const usual = Float64Array.from(minima, (point) => point.y).sort()[Math.floor(0.9 * minima.length)];
  const [low, high] = extentOf([...steps.map((point) => point.y), usual ?? steps[0].y]);
  const margin = Math.max(0.06 * (high - low), 0.002);
  const dots = thinned(
    minima.filter((point) => point.y <= high + margin),
    110,
    70,
  );

  const [accent, faint] = [themeColour("accent"), themeColour("faint")];
  drawPlot("progress-plot", {
    description: "Lowest enthalpy against generation",
    x: { title: "Generation", min: 0, max: steps.at(-1).x, ticks: { precision: 0 } },
    y: { title: `${run.hull ? "Formation enthalpy" : "Enthalpy"} (eV/atom)`, min: low - margin, max: high + margin },
    series: [
      lineSeries("Lowest so far", steps, accent, {
        stepped: "before",
        pointRadius: 2,
        backgroundColor: accent,
        clip: 4,
      }),
      dotSeries("Lowest of each generation", dots, faint, 1.8),
    ],
  });
  fill(
    byId("progress-legend"),
    legendEntry(accent, run.engines.length > 1 ? "Lowest so far, at stage 1" : "Lowest so far"),
    dots.length > 0 && legendEntry(faint, "Each generation's lowest"),
  );
}
