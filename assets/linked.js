/* Linked plots. Rings and lit stars are drawn over a plot, so that they never redraw it. */
(() => {
  const plots = () => [...document.querySelectorAll(".linked .js-plotly-plot")].filter((p) => p._fullLayout);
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

  function axesOf(plot, trace = {}) {
    const layout = plot._fullLayout;
    return [layout["xaxis" + (trace.xaxis ?? "x").slice(1)], layout["yaxis" + (trace.yaxis ?? "y").slice(1)]];
  }

  function placesOf(plot, star) {
    const text = escaped(star);
    const places = plot._fullData.flatMap((trace) => {
      const index = Array.isArray(trace.hovertext) ? trace.hovertext.indexOf(text) : -1;
      return index < 0 ? [] : [[axesOf(plot, trace), trace.x[index], trace.y[index]]];
    });
    const known = placed.star === star && placed.at[graphId(plot)];
    return places.length || !known ? places : [[axesOf(plot), ...known]];
  }

  function drawRings(plot) {
    plot.querySelectorAll(".ring").forEach((ring) => ring.remove());
    const star = window.varstar.get("star");
    if (!star || !plot._fullData.length) return;
    for (const [[across, up], x, y] of placesOf(plot, star)) {
      const [left, top] = [across.c2p(x), up.c2p(y)];
      if (!(left >= 0 && left <= across._length && top >= 0 && top <= up._length)) continue;
      const ring = Object.assign(document.createElement("span"), { className: "ring" });
      ring.style.transform = `translate(${across._offset + left}px, ${up._offset + top}px)`;
      plot.querySelector(".hoverlayer").ownerSVGElement.before(ring);
    }
  }

  function drawLit(plot) {
    const layers = plot._fullData.length ? lit[graphId(plot)] : null;
    plot.classList.toggle("dimmed", Boolean(layers));
    let canvas = plot.querySelector("canvas.lit");
    if (!layers) return canvas?.remove();
    if (!canvas) {
      canvas = Object.assign(document.createElement("canvas"), { className: "lit" });
      plot.querySelector(".gl-container").after(canvas);
    }
    const [across, up] = axesOf(plot);
    const [width, height, scale] = [across._length, up._length, devicePixelRatio];
    Object.assign(canvas, { width: width * scale, height: height * scale });
    canvas.style.cssText = `left:${across._offset}px;top:${up._offset}px;width:${width}px;height:${height}px`;
    const pen = canvas.getContext("2d");
    pen.scale(scale, scale);
    const many = layers.reduce((sum, layer) => sum + layer.x.length, 0) > 3000;
    for (const { x, y, colour } of layers) {
      pen.fillStyle = colour;
      for (let i = 0; i < x.length; i++) {
        const [left, top] = [across._b + across._m * x[i], up._b + up._m * y[i]];
        if (many) pen.fillRect(left - 1.25, top - 1.25, 2.5, 2.5);
        else pen.beginPath(), pen.arc(left, top, 2.4, 0, 2 * Math.PI), pen.fill();
      }
    }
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
    const ranges = axesOf(plot).flatMap((axis) => axis.range.map((end) => Number(end.toPrecision(7))));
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
      if (target.on && target._fullLayout && !target.adopted && target.closest(".linked")) adopt(target);
    }
  }).observe(document, { subtree: true, attributeFilter: ["class"] });

  document.addEventListener("varstar:view", ({ detail: changed }) => {
    if (changed.includes("collection")) [lit, placed] = [{}, {}];
    if (changed.includes("star")) plots().forEach(drawRings);
  });

  function light(graphs) {
    const decode = (layer) => ({ ...layer, x: floats(layer.x), y: floats(layer.y) });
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
