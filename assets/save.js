/* The menus that save plots and tables. The server writes every file: see `downloads.py`. */
(() => {
  const PAUSE = 400; // ms between two looks at what a file waits for
  const UNDRAWN = /^(_|hovertext$|customdata$|template$)/;
  const setProps = (id, props) => window.dash_clientside.set_props(id, props);
  const refuse = (reason) => setProps("alert", { children: `No file was saved. ${reason}`, hide: false });
  const plotIn = (graph) => graph.querySelector(".js-plotly-plot");
  const unanswered = {}; // store → its requests, the one on its way first
  let [asked, waiting] = [0, 0];

  /** Call `next` after a pause, and say meanwhile that the file of `source` will come. */
  function later(source, next) {
    document.body.classList.toggle("awaiting", ++waiting > 0);
    setTimeout(() => {
      document.body.classList.toggle("awaiting", --waiting > 0);
      if (source.isConnected) next();
      else refuse("You left before it was ready.");
    }, PAUSE);
  }

  /** What `screen.py` reads. */
  function screenOf(graph) {
    const plot = plotIn(graph);
    const axes = plot.data.flatMap((trace) => window.varstar.plotly.axes(plot, trace));
    const screen = {
      graph: graph.id,
      ranges: Object.fromEntries(axes.map(({ name, range }) => [name, [...range]])),
      hidden: plot.data.filter(({ visible }) => visible === "legendonly").map(({ name }) => name),
    };
    if (graph.classList.contains("redrawn")) return screen;
    const drawn = (key, value) => (UNDRAWN.test(key) ? undefined : ArrayBuffer.isView(value) ? [...value] : value);
    return { ...screen, figure: JSON.parse(JSON.stringify({ data: plot.data, layout: plot.layout }, drawn)) };
  }

  function savePlot(graph, format) {
    const plot = plotIn(graph);
    const empty = !window.varstar.plotly.isDrawn(plot) || !plot.data.length;
    const stale = graph.closest("[data-dash-is-loading=true], .dash-graph--pending");
    const words = empty && plot?.layout?.annotations?.map(({ text }) => text.replaceAll("<br>", " ")).join(" ");
    if (stale || words === "Computing…") return later(graph, () => savePlot(graph, format));
    if (empty) return refuse(new DOMParser().parseFromString(words || "This plot is empty.", "text/html").body.textContent);
    const store = graph.classList.contains("redrawn") ? graph.id : `${graph.id.split("-")[0]}-screen`;
    ask(`${store}-save`, graph, { format, ...screenOf(graph) });
  }

  /** Dash drops an answer that a newer request overtakes, so each is kept until it has its own. */
  function ask(store, source, request) {
    const others = (unanswered[store] ?? []).filter((other) => other.source.isConnected);
    unanswered[store] = [{ source, request, number: ++asked }, ...others];
    setProps(store, { data: { ...request, number: asked } });
  }

  function collect(data, store) {
    if (!data?.answer || data.to !== unanswered[store]?.[0]?.number) return;
    const { address, reason, settings } = data.answer;
    const { source, request } = unanswered[store].shift();
    if (address) Object.assign(document.createElement("a"), { href: address, download: "" }).click();
    else if (reason) refuse(reason);
    else later(source, () => ask(store, source, { ...request, settings }));
    const next = unanswered[store].shift();
    if (next) ask(store, next.source, next.request);
  }

  document.addEventListener("click", ({ target }) => {
    const { save: format, graph, table } = target.dataset ?? {};
    if (!format) return;
    if (graph) savePlot(document.getElementById(graph), format);
    else ask(`${table}-save`, target, { format });
  });

  window.dash_clientside = { ...window.dash_clientside, save: { collect } };
})();
