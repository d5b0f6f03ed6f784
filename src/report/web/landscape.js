// Enthalpy against volume, for every candidate of one stage that came to rest.

const heightWindows = [
  [25, "25 meV"],
  [100, "100 meV"],
  [300, "300 meV"],
  [1000, "1 eV"],
  [Infinity, "All"],
];

/** For each stage that has any, its points: volume and height in meV/atom. */
function minimaByStage(run) {
  const { stage, status, height, volume } = run.candidates;
  const isResting = restingStatuses(run);
  const stages = new Map();
  for (let i = 0; i < stage.length; ++i) {
    if (!isResting[status[i]] || height[i] == null) continue;
    if (!stages.has(stage[i])) stages.set(stage[i], []);
    stages.get(stage[i]).push({ x: volume[i], y: 1e3 * height[i], id: i + 1 });
  }
  return stages;
}

function drawLandscape(run, points, ceiling) {
  const inView = points.filter((point) => point.y <= ceiling);
  const listed = inView.filter((point) => shown.structures.has(point.id));
  const others = thinned(
    inView.filter((point) => !shown.structures.has(point.id)),
    90,
    60,
  );
  const top = Number.isFinite(ceiling) ? ceiling : 1.04 * Math.max(1, extentOf(inView.map((point) => point.y))[1]);
  const [accent, faint] = [themeColour("accent"), themeColour("faint")];
  drawPlot("landscape-plot", {
    description: "Enthalpy against volume",
    x: { title: "Volume (Å³/atom)", grace: "3%" },
    y: { title: `${heightName(run)} (meV/atom)`, min: -0.05 * top, max: top },
    series: [
      dotSeries("Listed", listed, accent, listed.length > 100 ? 2.1 : 2.8),
      dotSeries("Others", others, `${faint}a0`, 1.8),
    ],
  });
  const count = inView.length - listed.length;
  fill(
    byId("landscape-legend"),
    listed.length > 0 && legendEntry(accent, "In the ranking"),
    count > 0 && legendEntry(faint, countOf(count, "other") + (others.length < count ? ", thinned" : "")),
  );
}

function showLandscape(run) {
  const stages = minimaByStage(run);
  if (stages.size === 0) {
    for (const id of ["landscape-tools", "landscape-legend"]) fill(byId(id));
    clearPlot("landscape-plot", "No candidate has been relaxed yet.");
    return;
  }
  // A late stage has only a few finalists, so the stage that searched is shown first.
  let stage = stages.get(run.stage)?.length >= 30 ? run.stage : Math.min(...stages.keys());
  const holdsEnough = ([limit]) =>
    3 * stages.get(stage).filter((point) => point.y <= limit).length >= stages.get(stage).length;
  let [ceiling] = heightWindows.slice(1).find(holdsEnough);

  const draw = () => drawLandscape(run, stages.get(stage), ceiling);
  const stageChoices = [...stages.keys()].sort((a, b) => a - b).map((number) => [number, `Stage ${number}`]);
  fill(
    byId("landscape-tools"),
    stages.size > 1 && menuOf("Stage", stageChoices, stage, (value) => draw((stage = value))),
    menuOf("Height shown", heightWindows, ceiling, (value) => draw((ceiling = value))),
  );
  draw();
}
