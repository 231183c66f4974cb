// The charts of the console and the report, drawn by dygraphs. It writes markup, so no names are passed to it.

/** @param {string} tone the name of a colour in style.css */
function colourOf(tone) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${tone}`).trim();
}

// The dygraphs legend sets styles in a way that the pages' content security policy forbids.
Dygraph.PLUGINS.splice(Dygraph.PLUGINS.indexOf(Dygraph.Plugins.Legend), 1);

/** @type {Set<Chart>} */
const drawnCharts = new Set();

/** A card with a heading and a plot. It can draw only once it is in the page. */
class Chart {
  /** @param {Child} heading */
  constructor(heading, classes = '') {
    this.readout = el('span', 'readout');
    this.head = el('header', '', el('h3', '', heading), this.readout);
    this.plot = el('div', 'plot');
    this.node = el('div', `card chart ${classes}`, this.head, this.plot);
    /** @type {Dygraph | null} */
    this.graph = null;
  }

  /** @param {Value[][]} rows @param {object} options */
  draw(rows, options) {
    if (rows.length === 0 || !this.node.offsetParent) return;
    const labels = rows[0].map((_, column) => `s${column}`);
    const all = { labels, gridLineColor: colourOf('grid'), axisLineColor: colourOf('line'),
                  axisLabelFontSize: 11, rightGap: 8, highlightCircleSize: 2, ...options };
    if (this.graph) this.graph.updateOptions({ ...all, file: rows });
    else this.graph = new Dygraph(this.plot, rows, all);
    drawnCharts.add(this);
  }

  /** Frees the charts that have left the page. */
  static sweep() {
    for (const chart of drawnCharts) {
      if (chart.node.isConnected) continue;
      chart.graph?.destroy();
      chart.graph = null;
      drawnCharts.delete(chart);
    }
  }
}

/** In time order, with a break in the lines wherever samples are missing. @param {number[]} time @param {Line[]} lines */
function timeRows(time, lines) {
  const order = time.map((_, i) => i).sort((a, b) => time[a] - time[b]);
  const steps = order.slice(1).map((i, k) => time[i] - time[order[k]]).sort((a, b) => a - b);
  const longest = 8 * (steps[Math.floor(0.9 * steps.length)] || Infinity);
  return order.flatMap((i, k) => {
    const row = [time[i], ...lines.map((line) => line.values[i])];
    return k > 0 && time[i] - time[order[k - 1]] > longest ? [[time[i] - 1, ...lines.map(() => NaN)], row] : [row];
  });
}

function timeAxis() {
  if (clock.timed) return { ticker: Dygraph.dateTicker, axisLabelFormatter: Dygraph.dateAxisLabelFormatter, pixelsPerLabel: 80, drawGrid: false };
  return { axisLabelFormatter: (/** @type {number} */ time) => formatCount(time / 1000), pixelsPerLabel: 80, drawGrid: false };
}

/** Lines against time. Drag to zoom, with all the charts of its `group`, and double-click to go back. */
class TimeChart extends Chart {
  /** @param {Child} heading @param {TimeChart[]} group */
  constructor(heading, group, classes = '') {
    super(heading, classes);
    this.group = group;
    group.push(this);
  }

  /** @param {number[]} time @param {Line[]} lines @param {Span[]} spans @param {object} options */
  show(time, lines, spans, options = {}) {
    const style = (/** @type {Line} */ line) => ({
      color: colourOf(line.tone ?? 'ink'), strokeWidth: line.width ?? 1.2, strokePattern: line.dashed ? [5, 4] : null });
    this.draw(timeRows(time, lines), {
      series: Object.fromEntries(lines.map((line, i) => [`s${i + 1}`, style(line)])),
      labelsUTC: clock.utc,
      drawGapEdgePoints: false,
      axes: { x: timeAxis(), y: { axisLabelWidth: 46, pixelsPerLabel: 22, axisLabelFormatter: (/** @type {number} */ y) => formatValue(y) } },
      underlayCallback: (/** @type {CanvasRenderingContext2D} */ canvas, /** @type {Area} */ area, /** @type {Dygraph} */ graph) => {
        for (const { from, to, tone } of spans) {
          const left = Math.max(graph.toDomXCoord(from), area.x);
          const right = Math.min(graph.toDomXCoord(Math.min(to, time[time.length - 1] + 864e5)), area.x + area.w);
          const isLabel = tone === 'label';
          Object.assign(canvas, { fillStyle: colourOf(tone), globalAlpha: isLabel ? 1 : 0.18 });
          if (right >= left) canvas.fillRect(left, isLabel ? area.y + area.h - 6 : area.y, Math.max(right - left, 2), isLabel ? 6 : area.h);
        }
        canvas.globalAlpha = 1;
      },
      highlightCallback: (/** @type {Event} */ _, /** @type {number} */ x, /** @type {{ yval: number }[]} */ points) => {
        this.readout.textContent = `${formatTime(x)}  ${formatValue(points[points.length - 1].yval)}`;
      },
      unhighlightCallback: () => { this.readout.textContent = ''; },
      zoomCallback: (/** @type {number} */ from, /** @type {number} */ to) => {
        const dateWindow = this.graph?.isZoomed('x') ? [from, to] : null;
        for (const other of this.group) if (other !== this) other.graph?.updateOptions({ dateWindow });
      },
      ...options,
    });
  }

  /**
   * A statistic under its limit. One that goes far past it gets a logarithmic scale, which keeps both in sight.
   * @param {number[]} time @param {Value[]} values @param {Value[]} limits @param {Span[]} spans
   */
  showAgainstLimit(time, values, limits, spans) {
    const highest = (/** @type {Value[]} */ list) => Math.max(0, ...list.map((value) => value ?? 0));
    const [peak, limit] = [highest(values), highest(limits) || 1];
    const floor = peak > 8 * limit ? limit / 10 : 0;
    const shown = values.map((value) => (value === null ? null : Math.max(value, floor)));
    this.show(time, [{ values: limits, tone: 'muted', dashed: true }, { values: shown }], spans,
              { logscale: floor > 0, valueRange: [floor, 1.15 * Math.max(peak, limit)] });
  }

  /** @param {Onset} trend @param {Span[]} spans */
  showScore(trend, spans) {
    this.showAgainstLimit(trend.time, trend.score, trend.score.map(() => 1), spans);
  }

  /** @param {number[]} time @param {SensorTrend} sensor @param {Span[]} spans @param {string} tone of the readings */
  showSensor(time, sensor, spans, tone, withEstimate = true) {
    const estimates = withEstimate ? sensor.estimates : sensor.estimates.map(() => null);
    this.show(time, [{ values: estimates, tone: 'estimate', width: 3 }, { values: sensor.readings, tone }], spans, { yRangePad: 6 });
  }
}

/** The samples along the first two components, in their control ellipse. */
class ComponentChart extends Chart {
  /** @param {Trend} trend */
  show(trend) {
    const [a, b] = trend.ellipse;
    const points = trend.components.map(([x, y]) => [x ?? 0, y ?? 0]);
    const reach = Math.max(1.15, ...points.map(([x, y]) => 1.1 * Math.max(Math.abs(x / a), Math.abs(y / b))));
    const plotter = (/** @type {PlotterEvent} */ { drawingContext: canvas, dygraph: graph }) => {
      const [x0, y0] = [graph.toDomXCoord(0), graph.toDomYCoord(0)];
      canvas.strokeStyle = colourOf('muted');
      canvas.setLineDash([5, 4]);
      canvas.beginPath();
      canvas.ellipse(x0, y0, Math.abs(graph.toDomXCoord(a) - x0), Math.abs(y0 - graph.toDomYCoord(b)), 0, 0, 2 * Math.PI);
      canvas.stroke();
      const [inside, outside] = [colourOf('ink'), colourOf('warning')];
      points.forEach(([x, y], i) => {
        const isLast = i === points.length - 1;
        canvas.fillStyle = Math.hypot(x / a, y / b) > 1 ? outside : inside;
        canvas.globalAlpha = isLast ? 1 : 0.12 + (0.4 * i) / points.length;
        canvas.beginPath();
        canvas.arc(graph.toDomXCoord(x), graph.toDomYCoord(y), isLast ? 4.5 : 1.8, 0, 2 * Math.PI);
        canvas.fill();
      });
      canvas.globalAlpha = 1;
    };
    this.draw(points.length > 0 ? [[0, 0]] : [], {
      plotter, dateWindow: [-reach * a, reach * a], valueRange: [-reach * b, reach * b], interactionModel: {},
      highlightCircleSize: 0, axes: { x: { pixelsPerLabel: 50 }, y: { axisLabelWidth: 30 } } });
  }
}

/** Bars, with dashed reference lines. */
class BarChart extends Chart {
  /**
   * @param {[number, number][]} bars each one's place and height
   * @param {number} step from one place to the next
   * @param {(x: number, y: number) => string} toneOf
   * @param {object} axes
   * @param {number[]} guides
   */
  show(bars, step, toneOf, axes, guides = [], range = [bars[0][0], bars[bars.length - 1][0]]) {
    const dateWindow = [range[0] - 0.6 * step, range[1] + 0.6 * step];
    const plotter = (/** @type {PlotterEvent} */ { drawingContext: canvas, dygraph: graph, points }) => {
      const width = Math.min(Math.max(0.7 * (graph.toDomXCoord(step) - graph.toDomXCoord(0)), 1), 60);
      for (const point of points) {
        canvas.fillStyle = colourOf(toneOf(point.xval, point.yval));
        canvas.fillRect(point.canvasx - width / 2, point.canvasy, width, graph.toDomYCoord(0) - point.canvasy);
      }
      canvas.strokeStyle = colourOf('muted');
      canvas.setLineDash([5, 4]);
      canvas.beginPath();
      for (const guide of guides) {
        canvas.moveTo(graph.toDomXCoord(dateWindow[0]), graph.toDomYCoord(guide));
        canvas.lineTo(graph.toDomXCoord(dateWindow[1]), graph.toDomYCoord(guide));
      }
      canvas.stroke();
    };
    this.draw(bars, { plotter, dateWindow, axes, labelsUTC: true, interactionModel: {}, highlightCircleSize: 0,
                      valueRange: [0, 1.1 * Math.max(...bars.map((bar) => bar[1]), ...guides)] });
  }
}
