// The convex hull: the stable phases, the plot for two blocks, and what an unstable structure decomposes into.

/** The stable structure with the lowest formation enthalpy, if any is below the blocks themselves. */
function deepestCompound(run) {
  const compounds = run.structures.filter((s) => s.is_stable && s.formation_ev_per_atom < -1e-9);
  return compounds.sort((a, b) => a.formation_ev_per_atom - b.formation_ev_per_atom)[0];
}

/** The hull's points, each with `isStable` and a `name`. */
function hullPoints(run) {
  const corners = new Set(run.hull.facets.flat());
  return run.hull.points.map((point) => ({
    ...point,
    isStable: corners.has(point.id) || Boolean(shown.structures.get(point.id)?.is_stable),
    name: formulaText(reducedFormula(candidateOf(run, point.id).formula)),
  }));
}

function describeHullPoint(run, point) {
  const [name, height, , origin] = describeCandidate(run, point.id);
  return [
    name,
    point.isStable ? "On the hull" : height,
    `Formation: ${fixed(point.formation_ev_per_atom, 4)} eV/atom`,
    origin,
  ];
}

/** The weights with which n vectors of length n sum to `target`, by Gauss-Jordan elimination; null if singular. */
function mixtureOf(vectors, target) {
  const rows = target.map((value, i) => [...vectors.map((vector) => vector[i]), value]);
  for (let k = 0; k < rows.length; ++k) {
    rows.push(...rows.splice(k).sort((a, b) => Math.abs(b[k]) - Math.abs(a[k])));
    const pivot = rows[k][k];
    if (Math.abs(pivot) < 1e-9) return null;
    rows[k] = rows[k].map((value) => value / pivot);
    for (let i = 0; i < rows.length; ++i) {
      if (i !== k) rows[i] = rows[i].map((value, j) => value - rows[i][k] * rows[k][j]);
    }
  }
  return rows.map((row) => row.at(-1));
}

/** The corners of the facet under a composition, each {id, share of the atoms}. */
function decompositionOf({ facets, points }, fractions) {
  const places = new Map(points.map((point) => [point.id, point.fractions]));
  for (const facet of facets) {
    if (facet.length !== fractions.length || !facet.every((id) => places.has(id))) continue;
    const shares = mixtureOf(
      facet.map((id) => places.get(id)),
      fractions,
    );
    if (shares?.every((share) => share > -1e-4)) {
      return facet.map((id, k) => ({ id, share: shares[k] })).filter(({ share }) => share > 1e-4);
    }
  }
  return [];
}

function showDecomposition(run, structure) {
  const products = structure && !structure.is_stable ? decompositionOf(run.hull, structure.fractions) : [];
  const product = ({ id, share }, k) => [
    k > 0 && " + ",
    products.length > 1 && `${fixed(100 * share, 0)}% `,
    linkButton(phaseLabel(shown.structures.get(id) ?? candidateOf(run, id)), () => choose(id)),
  ];
  const note = byId("hull-note");
  if (products.length > 0) {
    const gain = milli(structure.above_hull_ev_per_atom);
    fill(
      note,
      phaseLabel(structure),
      ` would fall by ${gain} meV/atom on turning into `,
      products.map(product),
      products.length > 1 && " (shares of the atoms)",
      ".",
    );
  } else {
    fill(
      note,
      structure?.is_stable && [phaseLabel(structure), " is lower than any mixture of the other structures found."],
    );
  }
}

function drawBinaryHull(run, points) {
  const placed = (point) => ({
    x: point.fractions[1],
    y: point.formation_ev_per_atom,
    id: point.id,
    text: point.name,
    info: () => describeHullPoint(run, point),
  });
  const stable = points
    .filter((point) => point.isStable)
    .map(placed)
    .sort((a, b) => a.x - b.x);
  const depth = Math.max(0.05, -extentOf(stable.map((point) => point.y))[0]);
  const top = Math.max(0.05, 0.2 * depth);
  const above = points.filter((point) => !point.isStable && point.formation_ev_per_atom <= top);
  const listed = above.filter((point) => shown.structures.has(point.id)).map(placed);
  const others = thinned(above.filter((point) => !shown.structures.has(point.id)).map(placed), 240, 80);

  const [accent, soft, faint] = ["accent", "soft", "faint"].map(themeColour);
  drawPlot("hull-plot", {
    description: `Formation enthalpy against composition. Stable: ${stable.map((point) => point.text).join(", ")}`,
    x: { title: `Share of atoms from ${formulaText(run.hull.blocks[1])}`, min: 0, max: 1 },
    y: { title: "Formation enthalpy (eV/atom)", min: -1.16 * depth, max: top },
    series: [
      lineSeries("Stable", stable, accent, { pointRadius: 4, backgroundColor: accent, clip: 8 }),
      { ...dotSeries("Listed", listed, soft, 2.6), clip: 4 },
      { ...dotSeries("Others", others, `${faint}a0`, 1.8), clip: 4 },
    ],
    overlay: (chart) =>
      drawLabels(
        chart,
        [...stable].sort((a, b) => a.y - b.y),
        18,
      ),
  });
  fill(
    byId("hull-legend"),
    legendEntry(accent, "Stable"),
    legendEntry(soft, "In the ranking"),
    others.length > 0 && legendEntry(faint, "Others"),
  );
}

function showHull(run) {
  byId("hull").hidden = !run.hull;
  clearPlot("hull-plot");
  if (!run.hull) return;
  const points = hullPoints(run).filter((point) => point.formation_ev_per_atom != null);
  const isSimplex = run.hull.blocks.length > 2 && points.length > 0;
  byId("hull-plot").classList.toggle("simplex", isSimplex);
  fill(byId("hull-legend"));
  if (points.length === 0)
    clearPlot("hull-plot", `The hull needs a structure of each of ${run.hull.blocks.join(", ")}.`);
  else if (isSimplex) drawSimplex(run, points);
  else drawBinaryHull(run, points);

  const stable = run.structures.filter((structure) => structure.is_stable);
  stable.sort((a, b) => a.fractions.map((share, k) => b.fractions[k] - share).find(Boolean) ?? 0);
  fill(byId("stable"), stable.map(chipOf));
}
