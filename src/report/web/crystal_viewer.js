// The 3D view: camera, lights and controls. It draws only when something changes.

class CrystalViewer {
  /** Null where there is no WebGL. */
  static create(canvas) {
    const context = canvas.getContext("webgl", { antialias: true, alpha: true, preserveDrawingBuffer: true });
    const isUsable = Boolean(context?.getExtension("ANGLE_instanced_arrays"));
    canvas.hidden = !isUsable;
    byId("no-webgl").hidden = isUsable;
    return isUsable ? new CrystalViewer(canvas, context) : null;
  }

  constructor(canvas, context) {
    this.canvas = canvas;
    this.renderer = new THREE.WebGLRenderer({ canvas, context, alpha: true });
    this.camera = new THREE.OrthographicCamera();
    this.pivot = new THREE.Group();
    this.options = { repeat: 1, hasBonds: true };
    const lamp = new THREE.DirectionalLight(0xffffff, 0.5);
    lamp.position.set(-0.5, 0.7, 1);
    this.scene = new THREE.Scene().add(this.pivot, lamp, new THREE.HemisphereLight(0xffffff, 0xa4a4ac, 0.64));
    this.addControls();
    new ResizeObserver(() => this.requestFrame()).observe(canvas);
    canvas.addEventListener("webglcontextrestored", () => this.requestFrame());
  }

  addControls() {
    const { canvas } = this;
    watchDrags(
      canvas,
      (dx, dy) => this.turn(0.01 * dx, 0.01 * dy),
      (ratio) => this.magnify(ratio),
    );
    const keys = {
      ArrowLeft: () => this.turn(-0.1, 0),
      ArrowRight: () => this.turn(0.1, 0),
      ArrowUp: () => this.turn(0, -0.1),
      ArrowDown: () => this.turn(0, 0.1),
      "+": () => this.magnify(1.15),
      "=": () => this.magnify(1.15),
      "-": () => this.magnify(1 / 1.15),
    };
    withAttributes(canvas, {
      dblclick: () => this.resetView(),
      pointerleave: hideTooltip,
      pointermove: (event) => event.buttons === 0 && showTooltip(event, this.describeAtomAt(event)),
      keydown: (event) => {
        if (!keys[event.key] || event.ctrlKey || event.metaKey) return;
        event.preventDefault();
        keys[event.key]();
      },
    });
    const wheel = (event) => {
      event.preventDefault();
      this.magnify(Math.exp(-event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 0.0015 : 0.04)));
    };
    canvas.addEventListener("wheel", wheel, { passive: false });
  }

  /** The blocks of cells that are small enough to turn smoothly. */
  repeatChoices() {
    const fits = (repeat) => repeat === 1 || this.cell.symbols.length * repeat ** 3 <= 6000;
    return [1, 2, 3].filter(fits).map((repeat) => [repeat, repeat === 1 ? "1 cell" : `${repeat}³`]);
  }

  addButtons() {
    const button = (label, title, click) => html("button", { type: "button", title, click }, label);
    const along = (name, axis) => button(html("i", {}, name), `Look along ${name}`, () => this.lookAlong(axis));
    const bonds = button("Bonds", "Show or hide the bonds", () => {
      bonds.setAttribute("aria-pressed", !this.options.hasBonds);
      this.rebuild({ hasBonds: !this.options.hasBonds });
    });
    bonds.setAttribute("aria-pressed", this.options.hasBonds);
    fill(
      byId("viewer-tools"),
      html(
        "span",
        { class: "segments" },
        [..."abc"].map(along),
        button("Reset", "Reset the view", () => this.resetView()),
      ),
      segmentsOf("Cells", this.repeatChoices(), this.options.repeat, (repeat) => this.rebuild({ repeat })),
      bonds,
    );
  }

  show(cell, elements) {
    const isNew = cell !== this.cell;
    Object.assign(this, { cell, elements });
    this.options.repeat = Math.min(this.options.repeat, this.repeatChoices().length);
    this.addButtons();
    this.rebuild({});
    if (isNew) this.resetView();
  }

  rebuild(changes) {
    Object.assign(this.options, changes);
    if (this.model) disposeModel(this.model);
    this.model = crystalModel(this.cell, this.elements, this.options);
    this.pivot.add(this.model.group);
    if (changes.repeat) this.fit();
    this.requestFrame();
  }

  /** Points one lattice vector at the viewer, with c upwards, or b when looking along c. */
  lookAlong(axis) {
    const vector = (k) => new THREE.Vector3(...this.cell.lattice[k]);
    const frame = new THREE.Matrix4().lookAt(vector(axis), new THREE.Vector3(), vector(axis === 2 ? 1 : 2));
    this.pivot.quaternion.setFromRotationMatrix(frame).conjugate();
    this.fit();
  }

  resetView() {
    this.lookAlong(0);
    this.turn(-0.26, 0);
    this.turn(0, 0.17);
    this.fit();
  }

  /** Frames the cells as they are turned now. */
  fit() {
    const corners = this.model.corners.map((corner) => corner.clone().applyQuaternion(this.pivot.quaternion));
    this.halfSize = ["x", "y"].map((k) => Math.max(...corners.map((corner) => corner[k])) + 0.65);
    this.camera.zoom = 1;
    this.requestFrame();
  }

  turn(right, down) {
    const axis = new THREE.Vector3(down, right, 0);
    const angle = axis.length();
    this.pivot.quaternion.premultiply(new THREE.Quaternion().setFromAxisAngle(axis.normalize(), angle)).normalize();
    this.requestFrame();
  }

  magnify(ratio) {
    this.camera.zoom = Math.min(12, Math.max(0.3, this.camera.zoom * ratio));
    this.requestFrame();
  }

  /** The tooltip of the foremost atom under the pointer. */
  describeAtomAt({ offsetX, offsetY }) {
    if (!this.model) return null;
    const { camera, canvas } = this;
    const x = (((2 * offsetX) / canvas.clientWidth - 1) * camera.right) / camera.zoom;
    const y = ((1 - (2 * offsetY) / canvas.clientHeight) * camera.top) / camera.zoom;
    const point = new THREE.Vector3();
    let [found, depth] = [null, -Infinity];
    for (const atom of this.model.atoms) {
      point.fromArray(atom.at).applyMatrix4(this.model.group.matrixWorld);
      if (Math.hypot(point.x - x, point.y - y) < 0.4 && point.z > depth) [found, depth] = [atom, point.z];
    }
    return found && [found.symbol, found.fractional.map((value) => fixed(value, 4)).join(", ")];
  }

  requestFrame() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      if (this.model && this.canvas.clientHeight > 0) this.draw();
    });
  }

  draw() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const size = [width, height, devicePixelRatio];
    if (String(size) !== String(this.size)) this.renderer.setDrawingBufferSize(...size);
    this.size = size;

    // Å for each pixel, leaving room for the buttons and the legend.
    const scale = Math.max(this.halfSize[0] / (width - 50), this.halfSize[1] / (height - 70));
    const depth = this.model.size + 2;
    Object.assign(this.camera, {
      left: -scale * width,
      right: scale * width,
      top: scale * height,
      bottom: -scale * height,
    });
    Object.assign(this.camera, { near: 0, far: 2 * depth }).position.z = depth;
    this.camera.updateProjectionMatrix();
    this.scene.fog ??= new THREE.Fog();
    Object.assign(this.scene.fog, { near: 0.7 * depth, far: 3 * depth }).color.set(themeColour("panel"));
    this.renderer.render(this.scene, this.camera);
    this.drawCompass();
  }

  drawCompass() {
    const arrow = (vector, k) => {
      const { x, y } = new THREE.Vector3(...vector).normalize().applyQuaternion(this.pivot.quaternion);
      const reach = 22 + 8 / Math.max(Math.hypot(x, y), 0.01);
      return [svg("line", { x2: 22 * x, y2: -22 * y }), svg("text", { x: reach * x, y: -reach * y }, "abc"[k])];
    };
    fill(byId("compass"), this.cell.lattice.map(arrow));
  }
}
