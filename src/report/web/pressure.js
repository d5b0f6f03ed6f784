// A run over several pressures: each phase's height against pressure, where it is stable, and the transitions.

const nameColumn = 150; // pixels, as in .phase, so that the bars line up with the plot's axis

/** The ranges [from, to] of pressure in which a phase is on the hull. */
function stableRanges(phase, transitions) {
  const samples = [...phase.curve, ...phase.points.map((point) => [point.pressure_gpa, point.above_hull_ev_per_atom])];
  samples.sort((a, b) => a[0] - b[0]);
  // A range reaches past its last sample to the transition, which lies before the next one.
  const reach = (side, pressure, neighbour) => {
    const isBetween = (at) => at != null && neighbour && (at - pressure) * (at - neighbour[0]) <= 0;
    return transitions.find((t) => t[side].includes(phase.name) && isBetween(t.pressure_gpa))?.pressure_gpa ?? pressure;
  };
  const isStable = (sample) => sample?.[1] != null && sample[1] < 1e-6;
  const ranges = [];
  samples.forEach((sample, i) => {
    if (!isStable(sample)) return;
    if (!isStable(samples[i - 1])) ranges.push([reach("to", sample[0], samples[i - 1]), null]);
    ranges.at(-1)[1] = reach("from", sample[0], samples[i + 1]);
  });
  return ranges;
}

/** Phases that are stable somewhere get colours, in order of pressure. The rest are grey. */
function styledPhases({ phases, transitions }) {
  const palette = themeColour("series").split(/\s+/);
  const all = phases.map((phase) => ({
    ...phase,
    ranges: stableRanges(phase, transitions),
    colour: themeColour("faint"),
  }));
  const stable = all.filter((phase) => phase.ranges.length > 0).sort((a, b) => a.ranges[0][0] - b.ranges[0][0]);
  stable.forEach((phase, i) => (phase.colour = palette[i % palette.length]));
  return { stable, others: all.filter((phase) => phase.ranges.length === 0) };
}

const runAt = (pressure) => shown.report.runs.find((run) => run.pressure_gpa === pressure);

function drawTransitions(chart, transitions) {
  const { ctx, chartArea, scales } = chart;
  Object.assign(ctx, { strokeStyle: themeColour("quiet"), fillStyle: `${themeColour("faint")}28`, lineWidth: 1 });
  ctx.setLineDash([4, 4]);
  for (const { pressure_gpa, between_gpa } of transitions) {
    if (pressure_gpa == null) {
      const [left, right] = between_gpa.map((pressure) => scales.x.getPixelForValue(pressure));
      ctx.fillRect(left, chartArea.top, right - left, chartArea.height);
    } else {
      ctx.beginPath();
      ctx.moveTo(scales.x.getPixelForValue(pressure_gpa), chartArea.top);
      ctx.lineTo(scales.x.getPixelForValue(pressure_gpa), chartArea.bottom);
      ctx.stroke();
    }
  }
  const located = transitions.filter((transition) => transition.pressure_gpa != null);
  drawLabels(
    chart,
    located.map(({ pressure_gpa: x }) => ({ x, y: scales.y.max, text: `${fixed(x, 1)} GPa` })),
    -9,
  );
}

function drawPressurePlot(series, phases, ceiling) {
  const marker = (phase) => (point) => ({
    x: point.pressure_gpa,
    y: 1e3 * point.above_hull_ev_per_atom,
    id: point.id,
    run: runAt(point.pressure_gpa),
    info: () => [
      [phaseLabel(phase), ` at ${shortNumber(point.pressure_gpa)} GPa`],
      `${heightName(shown.run)}: ${milli(point.above_hull_ev_per_atom)} meV/atom`,
      `${fixed(point.enthalpy_ev_per_atom, 4)} eV/atom, ${fixed(point.volume_a3_per_atom, 2)} Å³/atom`,
    ],
  });
  const markers = (phase) => {
    const points = phase.points.map(marker(phase)).filter((point) => point.y <= ceiling);
    return { ...dotSeries(phase.name, points, phase.colour, phase.ranges.length > 0 ? 4 : 2.2), clip: 6 };
  };
  const curve = (phase) => {
    const points = phase.curve.map(([x, height]) => ({ x, y: height == null ? NaN : 1e3 * height }));
    return lineSeries(phase.name, points, phase.colour, { borderWidth: phase.ranges.length > 0 ? 2.25 : 0.8, clip: 0 });
  };
  const [min, max] = extentOf(series.pressures_gpa);
  const heights = phases.flatMap((phase) => phase.points.map((point) => 1e3 * point.above_hull_ev_per_atom));
  const top = Number.isFinite(ceiling) ? ceiling : 1.04 * Math.max(1, extentOf(heights)[1]);
  drawPlot("pressure-plot", {
    description: "Enthalpy of each phase against pressure",
    x: { title: "Pressure (GPa)", min, max, ticks: { maxTicksLimit: 11 } },
    y: { title: `${heightName(shown.run)} (meV/atom)`, min: -0.06 * top, max: top, width: 56 },
    padding: { top: 20, right: 16, left: nameColumn - 56 },
    series: phases.flatMap((phase) => [markers(phase), curve(phase)]),
    overlay: (chart) => drawTransitions(chart, series.transitions),
  });
}

/** A phase's name, and a bar over the pressures at which it is stable. */
function stabilityBar(phase, [min, max]) {
  const share = (pressure) => (100 * (pressure - min)) / (max - min || 1);
  const range = ([from, to]) =>
    html("span", {
      style: `background: ${phase.colour}; left: min(${share(from)}%, 100% - 4px); width: ${share(to) - share(from)}%`,
      title: `Stable from ${fixed(from, 1)} to ${fixed(to, 1)} GPa`,
    });
  const open = () => {
    const [lowest] = [...phase.points].sort((a, b) => a.above_hull_ev_per_atom - b.above_hull_ev_per_atom);
    showRun(runAt(lowest.pressure_gpa), lowest.id);
  };
  const name = linkButton([swatchOf(phase.colour), phaseLabel(phase)], open, `Choose ${phase.name}`);
  return html("div", { class: "phase" }, name, html("div", { class: "meter" }, phase.ranges.map(range)));
}

function transitionEntry({ pressure_gpa, between_gpa, from, to }, phases) {
  const label = (name) => {
    const phase = phases.find((candidate) => candidate.name === name);
    return phase ? phaseLabel(phase) : name;
  };
  const sum = (names) => names.map((name, k) => [k > 0 && " + ", label(name)]);
  const where = pressure_gpa == null ? between_gpa.map(shortNumber).join(" to ") : fixed(pressure_gpa, 1);
  let change = [sum(from), " → ", sum(to)];
  if (from.length === 0) change = [sum(to), to.length > 1 ? " become stable" : " becomes stable"];
  if (to.length === 0) change = [sum(from), from.length > 1 ? " leave the hull" : " leaves the hull"];
  return html("li", {}, html("b", {}, `${where} GPa`), html("span", {}, change));
}

function showPressureSeries(series) {
  byId("pressure").hidden = !series;
  if (!series) return;
  if (series.phases.length === 0) {
    clearPlot("pressure-plot", "No phase has been ranked yet.");
    return;
  }
  const { stable, others } = styledPhases(series);
  const draw = (ceiling) => drawPressurePlot(series, [...stable, ...others], ceiling);
  const [, highest] = extentOf(stable.flatMap((phase) => phase.points.map((point) => point.above_hull_ev_per_atom)));
  const [ceiling] = heightWindows.slice(1).find(([limit]) => limit >= Math.min(1e3 * highest, 300));
  fill(byId("pressure-window"), menuOf("Height shown", heightWindows, ceiling, draw));
  draw(ceiling);
  fill(
    byId("phases"),
    stable.map((phase) => stabilityBar(phase, extentOf(series.pressures_gpa))),
  );
  const entries = series.transitions.map((transition) => transitionEntry(transition, series.phases));
  fill(byId("transitions"), entries.length > 0 ? entries : html("li", {}, quietText("No transition found.")));
}
