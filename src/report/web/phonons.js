// The chosen structure's phonons: dispersion, density of states and thermal properties.

const verdictTexts = { stable: "Dynamically stable", doubtful: "Stability in doubt", unstable: "Dynamically unstable" };

/** Straight onto the canvas, since a large cell has hundreds of branches. Imaginary frequencies are drawn in red. */
function drawBranches({ ctx, chartArea, scales }, { distances, frequencies_thz: frequencies }) {
  const path = new Path2D();
  const branches = frequencies[0]?.length ?? 0;
  for (let branch = 0; branch < branches; ++branch) {
    distances.forEach((distance, i) => {
      const place = [scales.x.getPixelForValue(distance), scales.y.getPixelForValue(frequencies[i][branch])];
      // Where the path jumps, two points share a distance.
      if (i > 0 && distance > distances[i - 1]) path.lineTo(...place);
      else path.moveTo(...place);
    });
  }
  const zero = scales.y.getPixelForValue(0) + 1.5;
  for (const [colour, top, bottom] of [
    ["accent", chartArea.top, zero],
    ["bad", zero, chartArea.bottom],
  ]) {
    ctx.save();
    ctx.beginPath();
    ctx.rect(chartArea.left, top, chartArea.width, bottom - top);
    ctx.clip();
    Object.assign(ctx, { strokeStyle: themeColour(colour), lineWidth: branches > 36 ? 0.8 : 1.4, lineJoin: "round" });
    ctx.stroke(path);
    ctx.restore();
  }
}

function drawSpectrum({ dispersion, dos }) {
  const [low, high] = extentOf(dispersion.frequencies_thz.flat());
  const frequency = { min: low < -0.05 ? low - 0.04 * (high - low) : 0, max: high + 0.05 * (high - low) };
  const names = new Map();
  for (const { distance, name } of dispersion.labels) {
    const letter = formulaText(name.replace(/\bG(amma)?\b/gi, "Γ").replaceAll("_", ""));
    names.set(
      distance,
      names.has(distance) && names.get(distance) !== letter ? `${names.get(distance)}|${letter}` : letter,
    );
  }
  drawPlot("dispersion", {
    description: "Phonon dispersion",
    x: {
      title: "Wave vector",
      min: 0,
      max: dispersion.distances.at(-1),
      afterBuildTicks: (scale) => (scale.ticks = [...names.keys()].map((value) => ({ value }))),
      ticks: { autoSkip: false, callback: (distance) => names.get(distance), color: themeColour("ink") },
    },
    y: { title: "Frequency (THz)", ...frequency },
    series: [],
    overlay: (chart) => drawBranches(chart, dispersion),
  });
  const states = dos.thz.map((y, i) => ({ x: dos.states[i], y }));
  drawPlot("dos", {
    description: "Phonon density of states",
    // The blank ticks keep this plot level with its neighbour.
    x: { title: "Density of states", min: 0, ticks: { callback: () => " " }, grid: { color: "transparent" } },
    y: { ...frequency, ticks: { callback: () => " " }, grid: { tickLength: 0 } },
    series: [lineSeries("States", states, themeColour("accent"), { borderWidth: 1.4, clip: 0 })],
  });
}

function showPhononChoices(run) {
  const computed = run.structures.filter((structure) => structure.phonons);
  byId("phonons").hidden = computed.length === 0;
  fill(byId("phonon-choices"), computed.map(chipOf));
}

function showPhonons(phonons) {
  byId("no-phonons").hidden = Boolean(phonons);
  byId("phonon-results").hidden = !phonons;
  fill(byId("verdict"), phonons && badgeOf(verdictTexts[phonons.verdict], verdictTones[phonons.verdict]));
  if (!phonons) {
    for (const id of ["dispersion", "dos"]) clearPlot(id);
    return;
  }
  drawSpectrum(phonons);
  const isImaginary = phonons.lowest_thz < -0.005;
  fill(
    byId("phonon-facts"),
    factOf("Lowest frequency", fixed(phonons.lowest_thz, 2), isImaginary ? "THz (imaginary)" : "THz"),
    factOf("Highest frequency", fixed(phonons.highest_thz, 2), "THz"),
    factOf("Zero-point energy", milli(phonons.zero_point_ev_per_atom), "meV/atom"),
    factOf("Supercell", wholeNumber(phonons.supercell_atoms), "atoms"),
  );
  const boltzmann = () => [html("i", {}, "k"), html("sub", {}, "B"), "/atom"];
  const columns = [
    { name: "Temperature", unit: "K", cell: (row) => shortNumber(row.temperature_k) },
    { name: "Vibrational free energy", unit: "meV/atom", cell: (row) => milli(row.free_energy_ev_per_atom) },
    { name: "Entropy", unit: boltzmann(), cell: (row) => fixed(row.entropy_kb_per_atom, 3) },
    { name: "Heat capacity", unit: boltzmann(), cell: (row) => fixed(row.heat_capacity_kb_per_atom, 3) },
  ];
  fill(
    byId("thermal"),
    tableOf(
      columns.map((column) => ({ ...column, kind: "number" })),
      phonons.thermal,
    ),
  );
}
