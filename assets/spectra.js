/* The ρ slider. Every stop on its track is in the browser, so a drag asks the server nothing. */
(() => {
  const TYPES = { f4: Float32Array, u2: Uint16Array, i2: Int16Array };
  const byId = (name) => document.getElementById(`spectra-${name}`);
  const percent = (share, digits) => `${(100 * share).toFixed(digits)}%`;
  const yAxis = (row) => `yaxis${row ? row + 1 : ""}`;
  let state = null; // the track from `slider.py`, and the `place` on it that is on show

  const decode = ({ dtype, bdata }) =>
    new TYPES[dtype](Uint8Array.from(atob(bdata), (letter) => letter.charCodeAt(0)).buffer);

  function element(tag, properties = {}, children = []) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  function unpack(paths) {
    const components = paths.components.map((path) => {
      const starts = [0];
      for (const count of path.nonzero) starts.push(starts.at(-1) + count);
      const [pixels, levels, shares] = [path.pixels, path.levels, path.shares].map(decode);
      return { ...path, starts, pixels, levels, shares };
    });
    return { ...paths, source: paths, axis: decode(paths.axis), components };
  }

  /** Where a component's values for this place are, in its arrays. */
  const rowOf = ({ rows }) => rows[state.place];

  /** A trace with each run of zeros cut down to its two ends. */
  function trace(path) {
    const [{ starts, pixels, levels }, row] = [path, rowOf(path)];
    const [x, y] = [[], []];
    let next = 0;
    const zerosUpTo = (end) => {
      if (next < end) x.push(state.axis[next], state.axis[end - 1]), y.push(0, 0);
    };
    for (let at = starts[row]; at < starts[row + 1]; at++) {
      zerosUpTo(pixels[at]);
      x.push(state.axis[pixels[at]]);
      y.push(levels[at] / state.levels);
      next = pixels[at] + 1;
    }
    zerosUpTo(state.axis.length);
    return { x, y };
  }

  const eigenPlot = () => {
    const plot = byId("eigenspectra").querySelector(".js-plotly-plot");
    return window.varstar.plotly.isDrawn(plot) && plot.data.length === 6 ? plot : null;
  };

  /** While the slider is held, rewrite the outlines alone: a redraw by Plotly takes several frames. */
  function sketchTraces() {
    const plot = eigenPlot();
    if (!plot) return;
    state.components.forEach((path, index) => {
      const { x, y } = Object.assign(plot.data[3 + index], trace(path), { meta: "" });
      const [across, up] = window.varstar.plotly.axes(plot, plot.data[3 + index]);
      const points = x.map((_, i) => `${across.pixel(x[i])},${up.pixel(y[i])}`);
      plot.querySelector(`.trace${window.varstar.plotly.traces(plot)[3 + index].uid} .js-line`)?.setAttribute("d", `M${points.join("L")}`);
    });
  }

  /** Hand the traces to Plotly, so that zooming and hovering use them too. `meta` has the steps drawn. */
  function drawTraces() {
    const plot = eigenPlot();
    const meta = state?.stops[state.place].join();
    if (!plot || !state || plot.data[3].meta === meta) return;
    const traces = state.components.map(trace);
    Plotly.restyle(plot, { x: traces.map(({ x }) => x), y: traces.map(({ y }) => y), meta }, [3, 4, 5]);
  }

  const sparsityOf = (path) => (1 - path.nonzero[rowOf(path)] / state.axis.length).toFixed(3);
  const isOptimal = (steps) => steps.every((step, index) => step === state.components[index].optimum);

  function drawReadout() {
    const steps = state.stops[state.place];
    const rows = state.components.map((path, index) => {
      const row = rowOf(path);
      const values = {
        ρ: path.rho[row].toExponential(2),
        sparsity: sparsityOf(path),
        "non-zero": path.nonzero[row].toLocaleString("en"),
        variance: percent(path.explained[row], 1),
        "PCA's": percent(path.pca, 1),
      };
      const optimal = isOptimal(steps.slice(0, index + 1));
      const where = !path.converged[row] ? "unconverged" : optimal ? path.best : `step ${steps[index]}`;
      const name = element("b", { className: "key", style: `--swatch: ${path.colour}` }, [path.name]);
      const cells = Object.entries(values).flatMap(([label, value]) => [element("span", {}, [label]), value]);
      return element("div", {}, [name, element("span", { className: "where" }, [where]), ...cells]);
    });
    byId("readout").replaceChildren(...rows);
  }

  function drawFeatures() {
    const count = state.features.length;
    const row = (tag, first, cells) => element("tr", {}, [element(tag, {}, [first]), ...cells]);
    const bar = (share, { colour }) =>
      element("td", { style: `--swatch: ${colour}; --share: ${percent(share, 1)}` }, [
        !share ? "" : share < 0.005 ? "<1%" : percent(share, 0),
      ]);
    const rows = state.features.flatMap((name, feature) => {
      const shares = state.components.map((path) => path.shares[rowOf(path) * count + feature]);
      return shares.some(Boolean) ? [row("td", name, shares.map((share, i) => bar(share, state.components[i])))] : [];
    });
    const head = row("th", state.feature, state.components.map(({ name }) => element("th", {}, [name])));
    byId("features").replaceChildren(element("table", {}, [head, ...rows]));
  }

  /** Lay marks over a plot whose axes are fixed. `places` are [x, y, name of the y axis]. */
  function drawCursors(name, places) {
    const { layout } = state.figures[name];
    const share = ({ range: [low, high], domain: [from, to] = [0, 1] }, value) =>
      from + ((to - from) * (value - low)) / (high - low);
    const marks = places.flatMap(([x, y, up], index) => {
      if (y === null) return [];
      const left = x === null ? "" : `left: ${100 * share(layout.xaxis, x)}%;`;
      const style = `${left} bottom: ${100 * share(layout[up], y)}%; --swatch: ${state.components[index].colour}`;
      return element("i", { style });
    });
    const { t, r, b, l } = layout.margin;
    byId(name).querySelector(".cursors")?.remove();
    byId(name).append(element("div", { className: "cursors", style: `inset: ${t}px ${r}px ${b}px ${l}px` }, marks));
  }

  function drawNumbers() {
    const { components, moved, place, places } = state;
    const rho = (path) => path.rho[rowOf(path)];
    drawReadout();
    drawFeatures();
    drawCursors("sparsity", components.map((path) => [rho(components[moved] ?? path), path.height[rowOf(path)], "yaxis"]));
    drawCursors("survival", place < places ? components.map((_, i) => [null, place, yAxis(i)]) : []);
    slider().ariaValueText = `sparsity ${components.map(sparsityOf).join(", ")}`;
  }

  /** The place among the first `count` that comes nearest to `steps`. Of equals, `preferred`. */
  function nearestPlace(steps, count, preferred) {
    const miss = (place) => state.stops[place].reduce((sum, step, i) => sum + Math.abs(step - steps[i]), 0);
    const place = [Math.min(preferred, count - 1), ...Array(count).keys()].reduce((a, b) => (miss(b) < miss(a) ? b : a));
    return { place, exact: miss(place) === 0 };
  }

  function keep(place) {
    const steps = state.stops[place];
    window.varstar.set({ steps: isOptimal(steps) ? [] : steps });
  }

  function slider() {
    const holder = byId("slider");
    if (holder.firstChild) return holder.firstChild;
    const input = element("input", { type: "range", ariaLabel: "Penalty ρ" });
    input.oninput = () => {
      state.place = input.valueAsNumber;
      sketchTraces();
      drawNumbers();
    };
    input.onchange = () => (drawTraces(), keep(state.place));
    return holder.appendChild(input);
  }

  function switchOff() {
    state = null;
    slider().disabled = true;
    for (const name of ["readout", "features"]) byId(name).replaceChildren();
    document.querySelectorAll(".cursors").forEach((cursors) => cursors.remove());
  }

  function show(paths, eigenspectra, sparsity, survival, given, moved) {
    if (!byId("slider")) return;
    const alone = moved === "all" ? null : moved - 1;
    if (!paths || !eigenspectra.data.length || paths.moved !== alone) return switchOff();
    if (state?.source !== paths) state = unpack(paths);
    const optimum = state.components.map((path) => path.optimum);
    const steps = given.length === 3 ? given : optimum;
    const notch = alone === null ? (state.places - 1) / 2 : optimum[alone];
    // Neighbouring places can share their steps, and a key must still move the slider on.
    const preferred = state.place ?? notch;
    const { place, exact } = nearestPlace(steps, state.stops.length, preferred);
    if (!exact) {
      window.dash_clientside.set_props("spectra-fit-wanted", { data: Date.now() });
      return switchOff();
    }
    // A figure from the server may be drawn after this, and for steps that have since changed.
    const plot = byId("eigenspectra").querySelector(".js-plotly-plot");
    plot?.removeListener?.("plotly_react", drawTraces);
    plot?.on?.("plotly_react", drawTraces);
    Object.assign(state, { place, figures: { sparsity, survival } });
    const value = nearestPlace(steps, state.places, preferred).place;
    Object.assign(slider(), { disabled: false, max: state.places - 1, value });
    byId("slider").style.setProperty("--optimum", notch / (state.places - 1));
    drawTraces();
    drawNumbers();
  }

  /** A click on the sparsity plot or the map goes to that place. */
  function jump(click, id) {
    if (!state || !click) return;
    window.dash_clientside.set_props(id, { clickData: null }); // so that the same click counts again
    const [point] = click.points;
    if ("z" in point) return keep(point.y);
    if (state.moved !== null) return keep(point.pointNumber);
    const steps = state.components.map((path) => path.optimum).with(point.curveNumber, point.pointNumber);
    window.varstar.set({ steps, moved: String(point.curveNumber + 1) });
  }

  window.dash_clientside = { ...window.dash_clientside, spectra: { show, jump } };
})();
