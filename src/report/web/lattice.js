// The geometry of a cell: its parameters, the atoms to draw, and their bonds. Vectors are arrays of three numbers.

const dotProduct = (u, v) => u[0] * v[0] + u[1] * v[1] + u[2] * v[2];
const crossProduct = (u, v) => [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]];
const lengthOf = (u) => Math.sqrt(dotProduct(u, u));
const cartesian = ([a, b, c], [x, y, z]) => [0, 1, 2].map((k) => x * a[k] + y * b[k] + z * c[k]);

/** Without the factor of 2π. */
function reciprocalLattice([a, b, c]) {
  const volume = dotProduct(a, crossProduct(b, c));
  return [crossProduct(b, c), crossProduct(c, a), crossProduct(a, b)].map((v) => v.map((x) => x / volume));
}

function cellParameters([a, b, c]) {
  const angle = (u, v) => (Math.acos(dotProduct(u, v) / (lengthOf(u) * lengthOf(v))) * 180) / Math.PI;
  return {
    lengths: [a, b, c].map(lengthOf),
    angles: [angle(b, c), angle(c, a), angle(a, b)],
    volume: Math.abs(dotProduct(a, crossProduct(b, c))),
  };
}

/** Every image of every atom within `margin` Å of a block of repeat³ cells. `site` is its index in the cell. */
function atomImages(cell, repeat, margin) {
  const reach = reciprocalLattice(cell.lattice).map((v) => margin * lengthOf(v));
  const images = [];
  cell.fractional.forEach((fractional, site) => {
    const [xs, ys, zs] = fractional.map((x, k) => {
      const places = [];
      for (let n = Math.ceil(-reach[k] - x); x + n <= repeat + reach[k]; ++n) places.push(x + n);
      return places;
    });
    for (const x of xs) {
      for (const y of ys) {
        for (const z of zs) {
          images.push({
            site,
            symbol: cell.symbols[site],
            fractional: [x, y, z],
            at: cartesian(cell.lattice, [x, y, z]),
          });
        }
      }
    }
  });
  return images;
}

/** Calls `visit(centre, other, distance)` for each of `others` within `cutoff` of each of `centres`, but not at it. */
function visitNeighbours(centres, others, cutoff, visit) {
  const binOf = ({ at }) => at.reduce((key, x) => key * 1024 + Math.floor(x / cutoff), 0);
  const bins = new Map();
  for (const atom of others) {
    const bin = binOf(atom);
    if (!bins.has(bin)) bins.set(bin, []);
    bins.get(bin).push(atom);
  }
  const steps = [-1, 0, 1];
  const shifts = steps.flatMap((i) => steps.flatMap((j) => steps.map((k) => (i * 1024 + j) * 1024 + k)));
  for (const centre of centres) {
    const bin = binOf(centre);
    const [x, y, z] = centre.at;
    for (const shift of shifts) {
      for (const other of bins.get(bin + shift) ?? []) {
        const distance = Math.sqrt((other.at[0] - x) ** 2 + (other.at[1] - y) ** 2 + (other.at[2] - z) ** 2);
        if (distance > 1e-6 && distance < cutoff) visit(centre, other, distance);
      }
    }
  }
}

/**
 * The atoms of repeat³ cells, with those on the faces, and the bonds among them. A bond is shorter than 1.3 times the
 * sum of the covalent radii, and within 15% of the shortest distance at one of its ends. The second rule keeps the
 * cations of an oxide, or the second neighbours of a compressed crystal, from being joined.
 */
function ballsAndSticks(cell, elements, repeat) {
  const radius = (atom) => elements[atom.symbol].radius;
  const cutoff = 2.6 * Math.max(...Object.values(elements).map((element) => element.radius));
  const atoms = atomImages(cell, repeat, 0.02);

  const shortest = cell.symbols.map(() => cutoff);
  visitNeighbours(atomImages(cell, 1, 0.02), atomImages(cell, 1, cutoff), cutoff, ({ site }, _, distance) => {
    shortest[site] = Math.min(shortest[site], distance);
  });

  const bonds = []; // each in both directions, since each end draws its own half
  visitNeighbours(atoms, atoms, cutoff, (from, to, distance) => {
    const limit = Math.min(1.3 * (radius(from) + radius(to)), 1.15 * Math.max(shortest[from.site], shortest[to.site]));
    if (distance < limit) bonds.push({ from, to });
  });
  return { atoms, bonds, shortest };
}
