// The powder X-ray pattern of a cell:
//   I(hkl) = |Σ f(s) exp(2πi (hx + ky + lz))|² (1 + cos² 2θ) / (sin² θ cos θ),   s = sin θ / λ.
// There is no thermal motion, absorption or anomalous scattering.

const copperKAlpha1 = 1.5406; // Å
const powderRange = [5, 90]; // 2θ in degrees

/** Without coefficients, the atom scatters as a point with all its electrons. */
function formFactor({ form_factor: terms, number }, sSquared) {
  return terms ? terms.a.reduce((sum, a, i) => sum + a * Math.exp(-terms.b[i] * sSquared), terms.c) : number;
}

/** Σ exp(2πi (hx + ky + lz)) over `sites`, for `count` values of l from `first`. A step is one product. */
function phaseSums(sites, [h, k, first], count) {
  const real = new Float64Array(count);
  const imaginary = new Float64Array(count);
  for (const site of sites) {
    const phase = 2 * Math.PI * (h * site[0] + k * site[1] + first * site[2]);
    const stepCos = Math.cos(2 * Math.PI * site[2]);
    const stepSin = Math.sin(2 * Math.PI * site[2]);
    let cos = Math.cos(phase);
    let sin = Math.sin(phase);
    for (let i = 0; i < count; ++i) {
      real[i] += cos;
      imaginary[i] += sin;
      const next = cos * stepCos - sin * stepSin;
      sin = sin * stepCos + cos * stepSin;
      cos = next;
    }
  }
  return { real, imaginary };
}

/** The reflections of one row, in which only l varies. Each comes as {hkl, spacing}. */
function rowIntensities(row, species) {
  const sums = species.map(({ sites }) => phaseSums(sites, row[0].hkl, row.length));
  return row.map(({ hkl, spacing }, i) => {
    const factors = species.map(({ element }) => formFactor(element, 1 / (2 * spacing) ** 2));
    const total = (part) => factors.reduce((sum, f, n) => sum + f * sums[n][part][i], 0);
    const theta = Math.asin(copperKAlpha1 / (2 * spacing));
    const lorentzPolarisation = (1 + Math.cos(2 * theta) ** 2) / (Math.sin(theta) ** 2 * Math.cos(theta));
    const intensity = (total("real") ** 2 + total("imaginary") ** 2) * lorentzPolarisation;
    return { hkl, spacing, angle: (theta * 360) / Math.PI, intensity };
  });
}

/** Every reflection in range, taking one of each Friedel pair. */
function reflectionsOf(cell, elements) {
  const reciprocal = reciprocalLattice(cell.lattice);
  const leastSpacing = copperKAlpha1 / (2 * Math.sin((powderRange[1] * Math.PI) / 360));
  const [hMax, kMax, lMax] = cell.lattice.map((vector) => Math.floor(lengthOf(vector) / leastSpacing));
  const species = [...new Set(cell.symbols)].map((symbol) => ({
    element: elements[symbol],
    sites: cell.fractional.filter((_, i) => cell.symbols[i] === symbol),
  }));
  const reflections = [];
  for (let h = 0; h <= hMax; ++h) {
    for (let k = h > 0 ? -kMax : 0; k <= kMax; ++k) {
      const row = [];
      for (let l = h > 0 || k > 0 ? -lMax : 1; l <= lMax; ++l) {
        const spacing = 1 / lengthOf(cartesian(reciprocal, [h, k, l]));
        if (spacing >= leastSpacing) row.push({ hkl: [h, k, l], spacing });
      }
      if (row.length > 0) reflections.push(...rowIntensities(row, species));
    }
  }
  return reflections.filter(({ angle }) => angle >= powderRange[0]);
}

/** Of reflections at one angle, the strongest names the line; then the one with fewest minus signs, then the largest. */
function namingOrder(a, b) {
  const minuses = ({ hkl }) => hkl.filter((index) => index < 0).length;
  if (Math.abs(a.intensity - b.intensity) > 1e-3 * (a.intensity + b.intensity)) return b.intensity - a.intensity;
  return minuses(a) - minuses(b) || b.hkl[0] - a.hkl[0] || b.hkl[1] - a.hkl[1] || b.hkl[2] - a.hkl[2];
}

/** Lines {angle: 2θ, intensity: the strongest is 100, spacing, hkl}, by angle. */
function powderLines(cell, elements) {
  const groups = [];
  for (const reflection of reflectionsOf(cell, elements).sort((a, b) => a.angle - b.angle)) {
    if (groups.length > 0 && reflection.angle - groups.at(-1)[0].angle < 1e-3) groups.at(-1).push(reflection);
    else groups.push([reflection]);
  }
  const lines = groups.map((group) => ({
    ...group.sort(namingOrder)[0],
    intensity: group.reduce((sum, { intensity }) => sum + intensity, 0),
  }));
  const [, strongest] = extentOf(lines.map((line) => line.intensity));
  if (!(strongest > 1e-3)) return []; // only absent reflections, which are rounding errors
  for (const line of lines) line.intensity *= 100 / strongest;
  return lines.filter((line) => line.intensity >= 1e-3);
}

/** The lines as Gaussians 0.25° wide at half height, at the points of an even grid. The highest is 100. */
function powderProfile(lines, step) {
  const sigma = 0.25 / 2.355;
  const [first, last] = powderRange;
  const heights = new Float64Array(Math.round((last - first) / step) + 1);
  for (const { angle, intensity } of lines) {
    const end = Math.min(heights.length - 1, (angle + 4 * sigma - first) / step);
    for (let i = Math.max(0, Math.ceil((angle - 4 * sigma - first) / step)); i <= end; ++i) {
      heights[i] += intensity * Math.exp(-0.5 * ((first + i * step - angle) / sigma) ** 2);
    }
  }
  const [, highest] = extentOf(heights);
  return Array.from(heights, (height, i) => ({ x: first + i * step, y: (100 * height) / highest }));
}
