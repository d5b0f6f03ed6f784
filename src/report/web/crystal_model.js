// A cell as three.js objects: balls, sticks and edges.

const customaryColours = {
  H: "#dfe3e8",
  C: "#6b7280",
  N: "#4a6fe0",
  O: "#e2504a",
  F: "#9bd66b",
  S: "#e8cb3c",
  Cl: "#5fc24e",
};
const otherColours = ["#4f8fd6", "#e5ac4d", "#4db896", "#b583d6", "#e08bb0", "#62c4d8", "#b08560"];

/** Non-metals keep their customary colours. The rest take colours that are easy to tell apart, in order. */
function elementColours(elements) {
  let next = 0;
  const colourOf = (symbol) => customaryColours[symbol] ?? otherColours[next++ % otherColours.length];
  return Object.fromEntries(Object.keys(elements).map((symbol) => [symbol, colourOf(symbol)]));
}

/** One draw call for all `items`. `place(item, pose)` sets an item's position, rotation and scale. */
function instancesOf(geometry, material, items, place) {
  const mesh = new THREE.InstancedMesh(geometry, material, items.length);
  const pose = new THREE.Object3D();
  items.forEach((item, i) => {
    place(item, pose);
    pose.updateMatrix();
    mesh.setMatrixAt(i, pose.matrix);
  });
  mesh.frustumCulled = false;
  return mesh;
}

/** Cylinders between pairs of points. */
function rodsOf(pairs, radius, material) {
  const up = new THREE.Vector3(0, 1, 0);
  const geometry = new THREE.CylinderBufferGeometry(radius, radius, 1, pairs.length > 3000 ? 6 : 12, 1, true);
  return instancesOf(geometry, material, pairs, ([from, to], pose) => {
    const span = to.clone().sub(from);
    pose.position.copy(from).lerp(to, 0.5);
    pose.scale.y = span.length();
    pose.quaternion.setFromUnitVectors(up, span.normalize());
  });
}

/** Returns a centred `group`, its `atoms`, and the `corners` and radius (`size`) of its block of cells. */
function crystalModel(cell, elements, { repeat, hasBonds }) {
  const vector = (at) => new THREE.Vector3(...at);
  const { atoms, bonds, shortest } = ballsAndSticks(cell, elements, repeat);
  const group = new THREE.Group();
  const detail = atoms.length > 1000 ? 12 : 32;

  for (const [symbol, colour] of Object.entries(elementColours(elements))) {
    const own = atoms.filter((atom) => atom.symbol === symbol);
    if (own.length === 0) continue;
    const [closest] = extentOf(own.map((atom) => shortest[atom.site]));
    const radius = Math.min(0.17 + 0.2 * elements[symbol].radius, 0.36 * closest) * (hasBonds ? 1 : 1.35);
    const material = new THREE.MeshPhongMaterial({ color: colour, specular: 0x2a2a2a, shininess: 45 });
    const ball = new THREE.SphereBufferGeometry(radius, detail, 0.75 * detail);
    group.add(instancesOf(ball, material, own, (atom, pose) => pose.position.fromArray(atom.at)));

    const halves = bonds
      .filter(({ from }) => hasBonds && from.symbol === symbol)
      .map(({ from, to }) => [vector(from.at), vector(from.at).lerp(vector(to.at), 0.5)]);
    if (halves.length > 0) group.add(rodsOf(halves, 0.07, material));
  }

  // The bits of a corner's number are its coordinates, so an edge sets one bit.
  const numbers = [0, 1, 2, 3, 4, 5, 6, 7];
  const corner = (n) => vector(cartesian(cell.lattice, [n & 1, (n >> 1) & 1, n >> 2]));
  const edges = numbers.flatMap((n) =>
    [1, 2, 4].filter((bit) => !(n & bit)).map((bit) => [corner(n), corner(n | bit)]),
  );
  const centre = corner(7).multiplyScalar(repeat / 2);
  const corners = numbers.map((n) => corner(n).multiplyScalar(repeat).sub(centre));
  const size = Math.max(...corners.map((point) => point.length()));
  group.add(rodsOf(edges, 0.0035 * (size + 1), new THREE.MeshBasicMaterial({ color: themeColour("quiet") })));
  group.position.sub(centre);
  return { group, atoms, corners, size };
}

function disposeModel({ group }) {
  group.parent?.remove(group);
  for (const mesh of group.children) {
    mesh.geometry.dispose();
    mesh.material.dispose();
  }
}
