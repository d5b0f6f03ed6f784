// The panel of the chosen structure: its name, picture, cell, powder pattern and CIF file.

let crystalViewer; // undefined until the first structure, and null without WebGL

function downloadCif() {
  const { id, formula, space_group, cif } = shown.chosen;
  const href = URL.createObjectURL(new Blob([cif], { type: "chemical/x-cif" }));
  html("a", { href, download: `${formula}-sg${space_group}-id${id}.cif` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function standingOf(run, structure) {
  if (structure.is_stable) return "on the hull";
  if (!run.hull && structure === run.structures[0]) return "the lowest enthalpy";
  return `${milli(structure.above_hull_ev_per_atom)} meV/atom ${heightName(run).toLowerCase()}`;
}

function showCell(cell) {
  const { lengths, angles, volume } = cellParameters(cell.lattice);
  fill(
    byId("cell"),
    lengths.map((length, k) => factOf(html("i", {}, "abc"[k]), fixed(length, 4), "Å")),
    factOf("Cell volume", fixed(volume, 2), "Å³"),
    angles.map((angle, k) => factOf(html("i", {}, "αβγ"[k]), `${fixed(angle, 2)}°`)),
    factOf("Conventional cell", countOf(cell.symbols.length, "atom")),
  );
}

function showPowder(cell, elements) {
  const isRough = cell.symbols.some((symbol) => !elements[symbol].form_factor);
  fill(byId("powder-note"), `Cu Kα₁, ${copperKAlpha1} Å`, isRough && "; rough intensities");
  const lines = powderLines(cell, elements);
  if (lines.length === 0) {
    clearPlot("powder", `No reflection between ${powderRange[0]}° and ${powderRange[1]}°.`);
    return;
  }
  const step = 0.05;
  const profile = powderProfile(lines, step);
  const peaks = lines
    .filter((line) => line.intensity >= 0.2)
    .sort((a, b) => b.intensity - a.intensity)
    .map(({ angle, intensity, spacing, hkl }) => {
      const text = hkl.map((index) => fixed(index, 0)).join(hkl.every((index) => index >= 0 && index < 10) ? "" : " ");
      const info = () => [
        text,
        `2θ = ${fixed(angle, 2)}°, d = ${fixed(spacing, 4)} Å`,
        `Intensity ${fixed(intensity, 1)}`,
      ];
      return { x: angle, y: profile[Math.round((angle - powderRange[0]) / step)].y, intensity, text, info };
    });
  const standsClear = (peak, i) => peaks.slice(0, i).every((stronger) => Math.abs(stronger.x - peak.x) > 2.6);
  const strongest = peaks.slice(0, 10).filter((peak, i) => peak.intensity >= 4 && standsClear(peak, i));
  const isFlat = (_, i) => i > 0 && i < profile.length - 1 && profile.slice(i - 1, i + 2).every(({ y }) => y === 0);
  const curve = profile.filter((point, i) => !isFlat(point, i));
  drawPlot("powder", {
    description: `Powder pattern, strongest at 2θ = ${strongest.map((peak) => `${fixed(peak.x, 2)}°`).join(", ")}`,
    x: {
      title: "2θ (degrees)",
      min: powderRange[0],
      max: powderRange[1],
      ticks: { stepSize: 10, maxTicksLimit: 11 },
      grid: { drawOnChartArea: false },
    },
    y: { display: false, min: 0, max: 102 },
    padding: { top: 16 },
    series: [
      dotSeries("Lines", peaks, "transparent", 0),
      lineSeries("Profile", curve, themeColour("accent"), { borderWidth: 1.25, borderJoinStyle: "round" }),
    ],
    overlay: (chart) => drawLabels(chart, strongest, -8, themeColour("quiet")),
  });
}

function showStructure(run, structure) {
  byId("structure").classList.toggle("empty", !structure);
  fill(byId("structure-name"), structure ? phaseLabel(structure) : "No structure yet");
  fill(byId("structure-place"));
  if (!structure) return;

  const { cell } = structure;
  const rank = run.structures.indexOf(structure) + 1;
  fill(byId("structure-place"), `Rank ${rank} · id ${structure.id} · ${standingOf(run, structure)}`);
  showCell(cell);
  showPowder(cell, run.elements);

  if (crystalViewer === undefined) crystalViewer = CrystalViewer.create(byId("crystal"));
  if (!crystalViewer) return;
  crystalViewer.show(cell, run.elements);
  const present = Object.entries(elementColours(run.elements)).filter(([symbol]) => cell.symbols.includes(symbol));
  fill(
    byId("atom-legend"),
    present.map(([symbol, colour]) => legendEntry(colour, symbol)),
  );
}
