/* The menus that save plots and tables. */
(() => {
  /** The page's own figures have no background, and the style sheet colours their text. */
  function saveInBrowser(id, format) {
    const plot = document.querySelector(`#${id} .js-plotly-plot`);
    const data = plot.data.map((trace) => ({
      ...trace,
      type: trace.type === "scattergl" ? "scatter" : trace.type,
      marker: { ...trace.marker, maxdisplayed: 0 },
    }));
    const shapes = plot.layout.shapes?.filter((shape) => shape.name !== "dots");
    const layout = { ...plot.layout, shapes, paper_bgcolor: "white", font: { ...plot.layout.font, color: "black" } };
    const size = { width: Math.max(plot.clientWidth, 640), height: Math.max(plot.clientHeight, 400) };
    Plotly.downloadImage({ data, layout }, { format, filename: id, scale: format === "png" ? 3 : 1, ...size });
  }

  document.addEventListener("click", ({ target }) => {
    const { save: format, graph, table } = target.dataset ?? {};
    if (!format) return;
    if (graph && !document.getElementById(graph).classList.contains("redrawn")) saveInBrowser(graph, format);
    else window.dash_clientside.set_props(`${graph ?? table}-save`, { data: { format, at: Date.now() } });
  });

  /** The server has a file ready at `address`. */
  function collect(address) {
    if (address) Object.assign(document.createElement("a"), { href: address, download: "" }).click();
  }

  window.dash_clientside = { ...window.dash_clientside, save: { collect } };
})();
