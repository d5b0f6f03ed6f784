// The hull of three blocks as a triangle, and of four as a tetrahedron that can be turned.
// Lines join phases that coexist.

const simplexCorners = {
  3: [
    [-225, 180, 0],
    [225, 180, 0],
    [0, -210, 0],
  ],
  4: [
    [-205, 84, 118],
    [205, 84, 118],
    [0, 84, -237],
    [0, -251, 0],
  ],
};
const nearHull = 0.1; // eV/atom, the height at which a point has faded away

/** Only the lowest point of a composition can be seen. Stable ones come last, and so lie on top. */
function lowestOfEachComposition(points) {
  const lowest = new Map();
  const order = (a, b) => b.isStable - a.isStable || a.above_hull_ev_per_atom - b.above_hull_ev_per_atom;
  for (const point of [...points].sort(order)) {
    const key = point.fractions.map((share) => share.toFixed(4)).join();
    if (!lowest.has(key)) lowest.set(key, point);
  }
  return [...lowest.values()].reverse();
}

/** Pairs of ids. */
function tieLines(facets, places) {
  const lines = new Map();
  for (const facet of facets) {
    for (const a of facet) {
      for (const b of facet) if (a < b && places.has(a) && places.has(b)) lines.set(`${a} ${b}`, [a, b]);
    }
  }
  return [...lines.values()];
}

/** Returns the function from a composition to its place in the picture. */
function simplexProjection(count, { yaw, pitch }) {
  const corners = simplexCorners[count].map(([x, y, z]) => {
    if (count === 3) return [x, y];
    const depth = z * Math.cos(yaw) - x * Math.sin(yaw);
    return [
      0.92 * (x * Math.cos(yaw) + z * Math.sin(yaw)),
      0.92 * (y * Math.cos(pitch) + depth * Math.sin(pitch)) + 25,
    ];
  });
  return (fractions) => [0, 1].map((k) => fractions.reduce((sum, share, i) => sum + share * corners[i][k], 0));
}

function drawSimplex(run, allPoints) {
  const { blocks, facets } = run.hull;
  const isSolid = blocks.length === 4;
  // Inside a tetrahedron, far points would hide the near ones.
  const isWorthDrawing = (point) => !isSolid || point.above_hull_ev_per_atom < nearHull / 4;
  const points = lowestOfEachComposition(allPoints).filter(isWorthDrawing);
  const pure = blocks.map((_, i) => blocks.map((_, k) => Number(i === k)));
  const edges = pure.flatMap((a, i) => pure.slice(i + 1).map((b) => [a, b]));
  const places = new Map(allPoints.map((point) => [point.id, point.fractions]));
  const ties = tieLines(facets, places);
  const compounds = points.filter((point) => point.isStable && Math.max(...point.fractions) < 1 - 1e-6);
  compounds.sort((a, b) => a.formation_ev_per_atom - b.formation_ev_per_atom);

  const turn = { yaw: 0.8, pitch: 0.3 };
  const picture = svg("svg", {
    viewBox: "-280 -245 560 460",
    class: isSolid ? "turnable" : null,
    role: "img",
    "aria-label": "Phase diagram",
  });

  function draw() {
    const project = simplexProjection(blocks.length, turn);
    const line = (ends, kind) => {
      const [[x1, y1], [x2, y2]] = ends.map(project);
      return svg("line", { x1, y1, x2, y2, class: kind });
    };
    const circle = (fractions, attributes) => {
      const [cx, cy] = project(fractions);
      return svg("circle", { cx, cy, ...attributes });
    };
    const dot = (point, isDistant) => {
      const nearness = Math.max(0, 1 - point.above_hull_ev_per_atom / nearHull);
      return circle(point.fractions, {
        class: isDistant ? "distant" : null,
        r: point.isStable ? 6 : 2.2 + 1.8 * nearness,
        fill: point.isStable ? "var(--accent)" : nearness > 0 ? "var(--warn)" : "var(--faint)",
        opacity: point.isStable ? 1 : 0.45 + 0.4 * nearness,
        cursor: shown.structures.has(point.id) ? "pointer" : null,
        "data-id": point.id,
        click: () => choose(point.id),
        pointermove: (event) => showTooltip(event, describeHullPoint(run, point)),
        pointerleave: hideTooltip,
      });
    };
    const hasRoom = labelSpace();
    const cornerName = (block, i) => {
      const [x, y] = project(pure[i]);
      const scale = 1 + 22 / Math.max(Math.hypot(x, y), 1);
      return svg("text", { x: scale * x, y: scale * y + 5, class: "corner" }, formulaText(block));
    };
    const compoundName = ({ fractions, name }) => {
      const [x, y] = project(fractions);
      const offset = [-11, 20].find((dy) => hasRoom(x, y + dy, 6.5 * name.length));
      return offset && svg("text", { x, y: y + offset }, name);
    };
    const ring = shown.chosen?.fractions && circle(shown.chosen.fractions, { r: 9, class: "ring" });

    // A crowded tetrahedron brings out only the phases that coexist with the chosen one, or that it decomposes into.
    const isCrowded = isSolid && compounds.length > 12 && shown.chosen?.fractions;
    const focus = isCrowded ? decompositionOf(run.hull, shown.chosen.fractions).map(({ id }) => id) : [];
    const isInFocus = (tie) => !isCrowded || tie.filter((id) => focus.includes(id)).length >= Math.min(2, focus.length);
    const named = new Set(ties.filter(isInFocus).flat());
    fill(
      picture,
      ties.map((tie) =>
        line(
          tie.map((id) => places.get(id)),
          isInFocus(tie) ? null : "distant",
        ),
      ),
      edges.map((ends) => line(ends, "edge")),
      points.map((point) => dot(point, isCrowded && !named.has(point.id) && point.id !== shown.chosen.id)),
      ring,
      blocks.map(cornerName),
      compounds.filter(({ id }) => !isCrowded || named.has(id)).map(compoundName),
    );
  }

  if (isSolid) {
    watchDrags(picture, (dx, dy) => {
      turn.yaw += 0.01 * dx;
      turn.pitch = Math.min(0.55, Math.max(-0.3, turn.pitch + 0.01 * dy));
      draw();
    });
  }
  picture.addEventListener("choice", draw);
  fill(byId("hull-plot"), picture);
  fill(
    byId("hull-legend"),
    legendEntry("var(--accent)", "Stable"),
    legendEntry("var(--warn)", `Within ${milli(isSolid ? nearHull / 4 : nearHull, 0)} meV/atom`),
    isSolid ? html("span", {}, "Drag to turn") : legendEntry("var(--faint)", "Higher"),
  );
  draw();
}

function markChosenComposition() {
  byId("hull-plot").querySelector("svg")?.dispatchEvent(new Event("choice"));
}
