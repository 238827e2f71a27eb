/* Linked plots. Rings and lit stars are drawn over a plot, so that they never redraw it. */
(() => {
  const plotly = () => window.varstar.plotly;
  const axesOf = (plot, trace) => plotly().axes(plot, trace);
  const plots = () => [...document.querySelectorAll(".linked .js-plotly-plot")].filter(plotly().isDrawn);
  const graphId = (plot) => plot.closest(".linked").id;
  const ENTITIES = { "&lt;": "<", "&gt;": ">", "&amp;": "&", "&#123;": "{" };
  const unescaped = (text) => text.replace(/&(lt|gt|amp|#123);/g, (entity) => ENTITIES[entity]);
  const escaped = (text) =>
    text.replace(/&/g, "&amp;").replace(/</g, "&lt;").replace(/>/g, "&gt;").replace(/%\{/g, "%&#123;");
  const floats = ({ bdata }) => {
    const text = atob(bdata);
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    return new Float32Array(bytes.buffer);
  };
  let lit = {}; // graph id → layers of selected stars
  let placed = {}; // where the server says a star is, for plots that thinned it out

  function placesOf(plot, star) {
    const text = escaped(star);
    const places = plotly().traces(plot).flatMap((trace) => {
      const index = Array.isArray(trace.hovertext) ? trace.hovertext.indexOf(text) : -1;
      return index < 0 ? [] : [[axesOf(plot, trace), trace.x[index], trace.y[index]]];
    });
    const known = placed.star === star && placed.at[graphId(plot)];
    return places.length || !known ? places : [[axesOf(plot), ...known]];
  }

  function drawRings(plot) {
    plot.querySelectorAll(".ring").forEach((ring) => ring.remove());
    const star = window.varstar.get("star");
    if (!star || !plot.data.length) return;
    for (const [[across, up], x, y] of placesOf(plot, star)) {
      const [left, top] = [across.pixel(x), up.pixel(y)];
      if (!(left >= 0 && left <= across.length && top >= 0 && top <= up.length)) continue;
      const ring = Object.assign(document.createElement("span"), { className: "ring" });
      ring.style.transform = `translate(${across.offset + left}px, ${up.offset + top}px)`;
      plot.querySelector(".hoverlayer").ownerSVGElement.before(ring);
    }
  }

  function drawLit(plot) {
    const layers = plot.data.length ? lit[graphId(plot)] : null;
    plot.classList.toggle("dimmed", Boolean(layers));
    let canvas = plot.querySelector("canvas.lit");
    if (!layers) return canvas?.remove();
    if (!canvas) {
      canvas = Object.assign(document.createElement("canvas"), { className: "lit" });
      plot.querySelector(".gl-container").after(canvas);
    }
    const [across, up] = axesOf(plot);
    const [width, height, scale] = [across.length, up.length, devicePixelRatio];
    Object.assign(canvas, { width: width * scale, height: height * scale });
    canvas.style.cssText = `left:${across.offset}px;top:${up.offset}px;width:${width}px;height:${height}px`;
    const pen = canvas.getContext("2d");
    pen.scale(scale, scale);
    const many = layers.reduce((sum, layer) => sum + layer.x.length, 0) > 3000;
    for (const layer of layers) window.varstar.paint(pen, layer, across.pixel, up.pixel, many);
  }

  function inspect(point) {
    if (point?.hovertext) window.varstar.set({ star: unescaped(point.hovertext) });
  }

  // A double click zooms out, so its first half should not change the star.
  let starBefore = "";
  document.addEventListener(
    "mousedown",
    ({ detail: clicks, target }) => {
      if (clicks === 1) starBefore = window.varstar.get("star");
      else if (target.closest(".linked .nsewdrag")) window.varstar.set({ star: starBefore });
    },
    true,
  );

  /** A figure that names a field for its zoom keeps the zoom in the URL. */
  function keepZoom(plot, changes) {
    const field = plot.layout.meta?.zoom;
    const keys = Object.keys(changes).join();
    if (!field || !/range/.test(keys)) return;
    const axes = plot.layout.meta.axes?.map((name) => plot.layout[name]) ?? axesOf(plot);
    const ranges = axes.flatMap((axis) => axis.range.map((end) => Number(end.toPrecision(7))));
    window.varstar.set({ [field]: /autorange/.test(keys) ? [] : ranges });
  }

  function adopt(plot) {
    plot.adopted = true;
    const redraw = () => (drawLit(plot), drawRings(plot));
    plot.on("plotly_afterplot", redraw);
    plot.on("plotly_relayouting", redraw);
    plot.on("plotly_relayout", (changes) => keepZoom(plot, changes));
    plot.on("plotly_click", ({ points, event }) => event?.detail > 1 || inspect(points[0]));
    redraw();
  }

  // Dash flips a class on a plot each time it draws one.
  new MutationObserver((records) => {
    for (const { target } of records) {
      if (target.on && plotly().isDrawn(target) && !target.adopted && target.closest(".linked")) adopt(target);
    }
  }).observe(document, { subtree: true, attributeFilter: ["class"] });

  document.addEventListener("varstar:view", ({ detail: changed }) => {
    if (changed.includes("collection")) [lit, placed] = [{}, {}];
    if (changed.includes("star")) plots().forEach(drawRings);
  });

  function light(graphs) {
    const decode = (layer) => ({ ...layer, x: floats(layer.x), y: floats(layer.y), shades: layer.shades && floats(layer.shades) });
    lit = Object.fromEntries(Object.entries(graphs ?? {}).map(([id, layers]) => [id, layers.map(decode)]));
    plots().forEach(drawLit);
  }

  function place(where) {
    placed = where ?? {};
    plots().forEach(drawRings);
  }

  window.varstar = { ...window.varstar, inspect };
  window.dash_clientside = { ...window.dash_clientside, linked: { light, place } };
})();
