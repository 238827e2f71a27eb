/* The only script that reads Plotly's private fields. A browser test fails when they change. */
(() => {
  /** An axis in pixels. `pixel` and `value` count from the frame's left or top edge, at `offset`. */
  const describe = (axis) => ({
    name: axis._name,
    offset: axis._offset,
    length: axis._length,
    range: axis.range,
    pixel: (value) => axis.c2p(value),
    value: (pixel) => axis.p2c(pixel),
  });

  const plotly = {
    isDrawn: (plot) => Boolean(plot?._fullLayout),

    /** The traces with their arrays decoded. */
    traces: (plot) => plot._fullData,

    /** The horizontal and the vertical axis of a trace, or of the first subplot. */
    axes: (plot, trace = {}) =>
      ["x", "y"].map((way) => describe(plot._fullLayout[`${way}axis${(trace[`${way}axis`] ?? way).slice(1)}`])),

    /** The point under the mouse. */
    hovered: (plot) => plot._hoverdata?.[0],
  };

  window.varstar = { ...window.varstar, plotly };
})();
