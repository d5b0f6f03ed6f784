// The look and behaviour that all plots share, on top of Chart.js.

const livePlots = new Map(); // by the id of the element that holds each

const plotFont = () => `11.5px ${getComputedStyle(document.body).fontFamily}`;

/** Removes a plot, and leaves a message in its place if one is given. */
function clearPlot(id, message) {
  livePlots.get(id)?.destroy();
  livePlots.delete(id);
  fill(byId(id), message ? noticeOf(message) : null);
}

function dotSeries(label, data, colour, radius) {
  return { label, data, backgroundColor: colour, pointRadius: radius, pointBorderWidth: 0 };
}

function lineSeries(label, data, colour, extra = {}) {
  return { label, data, showLine: true, borderColor: colour, borderWidth: 1.75, pointRadius: 0, ...extra };
}

/** `axis` is a Chart.js scale whose title is a string, and whose `width` may be fixed. */
function styledAxis({ title, ticks, grid, width, ...axis }) {
  const color = themeColour("quiet");
  return {
    type: "linear",
    title: { display: Boolean(title), text: title, color, padding: 2 },
    ticks: { color, maxTicksLimit: 7, maxRotation: 0, includeBounds: false, callback: shortNumber, ...ticks },
    grid: { color: themeColour("rule"), borderColor: themeColour("faint"), tickLength: 5, ...grid },
    afterFit: (scale) => width && (scale.width = width),
    ...axis,
  };
}

const pixelOf = (chart, { x, y }) => ({ x: chart.scales.x.getPixelForValue(x), y: chart.scales.y.getPixelForValue(y) });

function isInPlot({ chartArea }, { x, y }) {
  return x > chartArea.left - 1 && x < chartArea.right + 1 && y > chartArea.top - 1 && y < chartArea.bottom + 1;
}

/** The point with an `id` or `info` that is nearest the pointer. Earlier series win when it is close. */
function pointAt(chart, event) {
  let nearest = null;
  let least = 12;
  chart.data.datasets.forEach((series, order) => {
    for (const point of series.data) {
      if (!point.id && !point.info) continue;
      const pixel = pixelOf(chart, point);
      const distance = Math.hypot(pixel.x - event.offsetX, pixel.y - event.offsetY) + (order > 0 ? 4 : 0);
      if (distance < least && isInPlot(chart, pixel)) [nearest, least] = [point, distance];
    }
  });
  return nearest;
}

/** Returns a test that accepts a label's box only if it overlaps none that it accepted before. */
function labelSpace() {
  const taken = [];
  return (x, y, width) => {
    const overlaps = (box) => Math.abs(box.x - x) < (box.width + width) / 2 + 3 && Math.abs(box.y - y) < 13;
    return !taken.some(overlaps) && taken.push({ x, y, width }) > 0;
  };
}

/** Writes labels {x, y, text}, `offset` pixels below their points. Earlier ones win where there is no room. */
function drawLabels(chart, labels, offset, colour = themeColour("ink")) {
  const { ctx, chartArea } = chart;
  const hasRoom = labelSpace();
  Object.assign(ctx, { font: plotFont(), textAlign: "center", textBaseline: "middle", fillStyle: colour });
  for (const label of labels) {
    const { x, y } = pixelOf(chart, label);
    const width = ctx.measureText(label.text).width;
    const centre = Math.min(Math.max(x, chartArea.left + width / 2 + 4), chartArea.right - width / 2 - 2);
    if (hasRoom(centre, y + offset, width)) ctx.fillText(label.text, centre, y + offset);
  }
}

function drawChosenRing(chart) {
  const isChosen = (point) => point.id && point.id === shown.chosen?.id && (point.run ?? shown.run) === shown.run;
  const point = chart.data.datasets.map((series) => series.data.find(isChosen)).find(Boolean);
  const pixel = point && pixelOf(chart, point);
  if (!pixel || !isInPlot(chart, pixel)) return;
  Object.assign(chart.ctx, { strokeStyle: themeColour("chosen"), lineWidth: 2 });
  chart.ctx.beginPath();
  chart.ctx.arc(pixel.x, pixel.y, 7.5, 0, 2 * Math.PI);
  chart.ctx.stroke();
}

/**
 * Draws `series` of points {x, y}, the first on top. A point with an `id` is a candidate, which a click chooses; if it
 * has a `run`, of that run. `info()` gives a point's own tooltip. `overlay(chart)` draws on top of the series.
 */
function drawPlot(id, { description, x, y, series, overlay, padding }) {
  clearPlot(id);
  const canChoose = (point) => Boolean(point?.run) || shown.structures.has(point?.id);
  const canvas = html("canvas", {
    role: "img",
    "aria-label": description,
    pointerleave: hideTooltip,
    pointermove: (event) => {
      const point = pointAt(chart, event);
      canvas.style.cursor = canChoose(point) ? "pointer" : "";
      showTooltip(event, point && (point.info?.() ?? describeCandidate(shown.run, point.id)));
    },
    click: (event) => {
      const point = pointAt(chart, event);
      if (point?.run) showRun(point.run, point.id);
      else if (point) choose(point.id);
    },
  });
  byId(id).append(canvas);

  const afterDatasetsDraw = (drawn) => {
    for (const draw of [overlay, drawChosenRing]) {
      drawn.ctx.save();
      draw?.(drawn);
      drawn.ctx.restore();
    }
  };
  Object.assign(Chart.defaults.font, { family: getComputedStyle(document.body).fontFamily, size: 11.5 });
  const chart = new Chart(canvas, {
    type: "scatter",
    data: { datasets: series },
    plugins: [{ id: "overlay", afterDatasetsDraw }],
    options: {
      animation: false,
      events: [],
      maintainAspectRatio: false,
      layout: { autoPadding: false, padding: { top: 8, right: 10, ...padding } },
      plugins: { legend: { display: false }, tooltip: { enabled: false } },
      scales: { x: styledAxis(x), y: styledAxis(y) },
    },
  });
  livePlots.set(id, chart);
}

/** Moves the ring in every plot that has candidates. */
function markChosenPoints() {
  for (const chart of livePlots.values()) {
    if (chart.data.datasets.some((series) => series.data[0]?.id)) chart.draw();
  }
}

/** The least and the greatest of any number of values. */
function extentOf(values) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) [low, high] = [Math.min(low, value), Math.max(high, value)];
  return [low, high];
}

/** Keeps one point in each cell of a grid over the points, so that outlines and outliers survive. */
function thinned(points, columns, rows) {
  if (points.length <= 1500) return points;
  const [left, right] = extentOf(points.map((point) => point.x));
  const [bottom, top] = extentOf(points.map((point) => point.y));
  const cells = new Map();
  for (const point of points) {
    const column = Math.floor(((point.x - left) / (right - left || 1)) * (columns - 1));
    const cell = column * rows + Math.floor(((point.y - bottom) / (top - bottom || 1)) * (rows - 1));
    if (!cells.has(cell)) cells.set(cell, point);
  }
  return [...cells.values()];
}
