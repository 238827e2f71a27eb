/* The ρ slider. Every step of each path is in the browser, so a drag asks the server nothing. */
(() => {
  const LAST = 100; // step
  const TYPES = { f4: Float32Array, u2: Uint16Array, i2: Int16Array };
  const byId = (name) => document.getElementById(`spectra-${name}`);
  const percent = (share, digits) => `${(100 * share).toFixed(digits)}%`;
  const yAxis = (row) => `yaxis${row ? row + 1 : ""}`;
  let state = null; // the fit on show, with `steps` (one a component) and `moved` (an index, or null)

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

  /** A trace with each run of zeros cut down to its two ends. */
  function trace({ starts, pixels, levels }, step) {
    const [x, y] = [[], []];
    let next = 0;
    const zerosUpTo = (end) => {
      if (next < end) x.push(state.axis[next], state.axis[end - 1]), y.push(0, 0);
    };
    for (let at = starts[step]; at < starts[step + 1]; at++) {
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
    return plot?._fullData?.length === 6 ? plot : null;
  };

  /** While the slider is held, rewrite the outlines alone: a redraw by Plotly takes several frames. */
  function sketchTraces() {
    const plot = eigenPlot();
    if (!plot) return;
    state.components.forEach((path, index) => {
      const { x, y } = Object.assign(plot.data[3 + index], trace(path, state.steps[index]), { meta: -1 });
      const [across, up] = window.varstar.plotly.axes(plot, plot.data[3 + index]);
      const points = x.map((_, i) => `${across.pixel(x[i])},${up.pixel(y[i])}`);
      plot.querySelector(`.trace${window.varstar.plotly.traces(plot)[3 + index].uid} .js-line`)?.setAttribute("d", `M${points.join("L")}`);
    });
  }

  /** Hand the traces to Plotly, so that zooming and hovering use them too. `meta` is a trace's step. */
  function drawTraces() {
    const plot = eigenPlot();
    if (!plot || !state || state.steps.every((step, index) => plot.data[3 + index].meta === step)) return;
    const traces = state.components.map((path, index) => trace(path, state.steps[index]));
    Plotly.restyle(plot, { x: traces.map(({ x }) => x), y: traces.map(({ y }) => y), meta: state.steps }, [3, 4, 5]);
  }

  function drawReadout() {
    // A share is what a vector adds to the earlier optima, not to the earlier vectors in view.
    const overlaps = (index) => state.components.slice(0, index).some((path, i) => state.steps[i] !== path.optimum);
    byId("readout").classList.toggle("overlapping", overlaps(state.components.length - 1));
    const rows = state.components.map((path, index) => {
      const step = state.steps[index];
      const values = {
        ρ: path.rho[step].toExponential(2),
        sparsity: (1 - path.nonzero[step] / state.axis.length).toFixed(3),
        "non-zero": path.nonzero[step].toLocaleString("en"),
        [overlaps(index) ? "variance*" : "variance"]: percent(path.explained[step], 1),
        "PCA's": percent(path.pca, 1),
      };
      const where = !path.converged[step] ? "unconverged" : step === path.optimum ? path.best : `step ${step}`;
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
      const shares = state.components.map((path, index) => path.shares[state.steps[index] * count + feature]);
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
    const { components, steps } = state;
    drawReadout();
    drawFeatures();
    drawCursors("sparsity", components.map((path, i) => [path.rho[steps[i]], path.height[steps[i]], "yaxis"]));
    drawCursors("survival", steps.map((step, i) => [null, step, yAxis(i)]));
    const sparsity = steps.map((step, i) => (1 - components[i].nonzero[step] / state.axis.length).toFixed(3));
    slider().ariaValueText = `sparsity ${sparsity.join(", ")}`;
  }

  // Moved together, the components run from their first step at 0, through each one's optimum at
  // 100, to their last at 200.
  const stepAt = ({ optimum }, place) =>
    Math.round(place <= LAST ? (optimum * place) / LAST : optimum + ((LAST - optimum) * (place - LAST)) / LAST);
  const placeOf = ({ optimum }, step) =>
    step === optimum ? LAST : Math.round(LAST * (step < optimum ? step / optimum : 1 + (step - optimum) / (LAST - optimum)));
  const together = (place) => state.components.map((path) => stepAt(path, place));

  /** The place of the slider that comes nearest to the steps. */
  function nearestPlace() {
    const miss = (place) => together(place).reduce((sum, step, i) => sum + Math.abs(step - state.steps[i]), 0);
    const places = [LAST, ...Array(2 * LAST + 1).keys()];
    const [current, best] = [slider().valueAsNumber, places.reduce((a, b) => (miss(b) < miss(a) ? b : a))];
    return state.dragged && miss(current) === 0 ? current : best;
  }

  function keep(steps, more = {}) {
    const optimal = steps.every((step, index) => step === state.components[index].optimum);
    window.varstar.set({ steps: optimal ? [] : steps, ...more });
  }

  function slider() {
    const holder = byId("slider");
    if (holder.firstChild) return holder.firstChild;
    const input = element("input", { type: "range", ariaLabel: "Penalty ρ" });
    input.oninput = () => {
      const place = input.valueAsNumber;
      state.steps = state.moved === null ? together(place) : state.steps.with(state.moved, place);
      state.dragged = true;
      sketchTraces();
      drawNumbers();
    };
    input.onchange = () => (drawTraces(), keep(state.steps));
    return holder.appendChild(input);
  }

  function show(paths, eigenspectra, sparsity, survival, steps, moved) {
    if (!byId("slider")) return;
    const input = slider();
    input.disabled = !paths || !eigenspectra.data.length;
    if (input.disabled) {
      state = null;
      for (const name of ["readout", "features"]) byId(name).replaceChildren();
      document.querySelectorAll(".cursors").forEach((cursors) => cursors.remove());
      return;
    }
    // A figure from the server may be drawn after this, and for steps that have since changed.
    const plot = byId("eigenspectra").querySelector(".js-plotly-plot");
    plot?.removeListener?.("plotly_react", drawTraces);
    plot?.on?.("plotly_react", drawTraces);
    if (state?.source !== paths) state = unpack(paths);
    state.figures = { sparsity, survival };
    state.steps = steps.length === 3 ? [...steps] : state.components.map((path) => path.optimum);
    state.moved = moved === "all" ? null : moved - 1;
    const alone = state.components[state.moved];
    const place = alone ? state.steps[state.moved] : nearestPlace();
    Object.assign(input, { max: alone ? LAST : 2 * LAST, value: place });
    input.parentNode.style.setProperty("--optimum", alone ? alone.optimum / LAST : 0.5);
    state.dragged = false;
    drawTraces();
    drawNumbers();
  }

  /** A click on the sparsity plot or the map puts that component at that step. */
  function jump(click, id) {
    if (!state || !click) return;
    window.dash_clientside.set_props(id, { clickData: null }); // so that the same click counts again
    const [point] = click.points;
    const index = point.curveNumber;
    const step = "z" in point ? point.y : point.pointNumber;
    if (state.moved === null) keep(together(placeOf(state.components[index], step)).with(index, step));
    else keep(state.steps.with(index, step), { moved: String(index + 1) });
  }

  window.dash_clientside = { ...window.dash_clientside, spectra: { show, jump } };
})();
