/* Lasso and box. Only the outline goes to the server, which finds every star inside it. */
(() => {
  const MOST_CORNERS = 40; // the outline has to fit in a URL
  const SVG = "http://www.w3.org/2000/svg";

  /** Drop the corners that enclose the least area (Visvalingam and Whyatt 1993). */
  function simplified(path) {
    const area = (i) => {
      const [[ax, ay], [bx, by], [cx, cy]] = [path.at(i - 1), path[i], path[(i + 1) % path.length]];
      return Math.abs((bx - ax) * (cy - ay) - (cx - ax) * (by - ay));
    };
    while (path.length > MOST_CORNERS) {
      const areas = path.map((_, i) => area(i));
      path.splice(areas.indexOf(Math.min(...areas)), 1);
    }
    return path;
  }

  /** Pixels as data, with enough digits to keep a tenth of a pixel. */
  function value(axis, pixel) {
    const digits = Math.ceil(Math.log10((10 * axis.length) / Math.abs(axis.range[1] - axis.range[0])));
    return Number(axis.value(pixel).toFixed(Math.min(Math.max(digits, 0), 20)));
  }

  function draw(start, plot, tool) {
    const [xaxis, yaxis] = window.varstar.plotly.axes(plot);
    const frame = plot.getBoundingClientRect();
    // The outline stops at the frame, since the stars beyond it cannot be seen.
    const within = (axis, pixel) => Math.min(Math.max(pixel - axis.offset, 0), axis.length);
    const at = (event) => [within(xaxis, event.clientX - frame.left), within(yaxis, event.clientY - frame.top)];
    const { counts } = plot.layout.meta; // a histogram takes a range, whatever the tool
    const hovered = window.varstar.plotly.hovered(plot);
    const sheet = document.createElementNS(SVG, "svg");
    const outline = sheet.appendChild(document.createElementNS(SVG, "polygon"));
    sheet.classList.add("outline");
    outline.setAttribute("transform", `translate(${xaxis.offset},${yaxis.offset})`);
    const [x0, y0] = at(start);
    let path = [[x0, y0]];
    let dragged = false;

    const finished = new AbortController();
    const listen = (type, handler) => window.addEventListener(type, handler, { signal: finished.signal });
    listen("mousemove", (event) => {
      const [x, y] = at(event);
      const [top, bottom] = counts ? [0, yaxis.length] : [y0, y];
      path = counts || tool === "box" ? [[x0, top], [x, top], [x, bottom], [x0, bottom]] : [...path, [x, y]];
      dragged ||= Math.hypot(x - x0, y - y0) > 4;
      if (dragged && !sheet.isConnected) plot.append(sheet);
      outline.setAttribute("points", path.join(" "));
    });
    listen("mouseup", () => {
      finished.abort();
      sheet.remove();
      if (!dragged || path.length < 3) return window.varstar.inspect(hovered);
      const up = (y) => (counts ? value(xaxis, path[y ? 1 : 0][0]) : value(yaxis, y));
      const corners = simplified(path).flatMap(([x, y]) => [value(xaxis, x), up(y)]);
      window.varstar.set({ lasso: `${plot.layout.meta.lasso}&outline=${corners.join("_")}` });
    });
  }

  // Plotly's own lasso would redraw every point of the plot at each move of the mouse.
  document.addEventListener(
    "mousedown",
    (event) => {
      const plot = event.target.closest(".nsewdrag")?.closest(".js-plotly-plot");
      const tool = window.varstar.get("tool");
      if (event.button || !plot?.layout.meta?.lasso || !["lasso", "box"].includes(tool)) return;
      event.stopPropagation();
      event.preventDefault();
      document.activeElement.blur();
      if (event.detail > 1) window.varstar.set({ [plot.layout.meta.zoom]: [] });
      else draw(event, plot, tool);
    },
    true,
  );

  document.addEventListener("varstar:view", () => (document.body.dataset.tool = window.varstar.get("tool") ?? ""));
})();
