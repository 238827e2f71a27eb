/* Paints the selected stars on a canvas, in the colours and markers that they have in the plot. */
(() => {
  const STEPS = 64;
  const around = (radii, turn) =>
    radii.map((radius, index) => {
      const angle = 2 * Math.PI * (index / radii.length + turn);
      return [radius * Math.sin(angle), -radius * Math.cos(angle)];
    });
  const ARM = [[1.26, -0.051], [1.26, 0.051], [0.57, 0.125]]; // radius and turn of three corners
  const cross = (turn) => [0, 1, 2, 3].flatMap((arm) => ARM.flatMap(([radius, step]) => around([radius], turn + arm / 4 + step)));

  /** The corners of each of `palette.SYMBOLS`, for a marker of radius 1. */
  const OUTLINES = {
    circle: around(Array(12).fill(1), 0),
    square: around(Array(4).fill(Math.SQRT2), 1 / 8),
    diamond: around(Array(4).fill(1.3), 0),
    "triangle-up": around(Array(3).fill(1.3), 0),
    "triangle-down": around(Array(3).fill(1.3), 1 / 2),
    cross: cross(0),
    x: cross(1 / 8),
    star: around(Array(5).fill([1.4, 0.55]).flat(), 0),
  };

  /** Colours in even steps along a scale of hexadecimal ones. */
  function ramp(scale) {
    const channels = (hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
    return Array.from({ length: STEPS + 1 }, (_, step) => {
      const place = (step / STEPS) * (scale.length - 1);
      const [from, to] = [Math.floor(place), Math.ceil(place)].map((index) => channels(scale[index]));
      return `rgb(${from.map((level, channel) => level + (to[channel] - level) * (place % 1))})`;
    });
  }

  /** A layer without a `symbol` is the outline of a histogram. `many` makes the markers small. */
  function paint(pen, { x, y, colour, symbol, shades, scale }, left, top, many) {
    pen.fillStyle = pen.strokeStyle = colour;
    if (!symbol) {
      pen.lineWidth = 1.8;
      pen.beginPath();
      x.forEach((_, i) => pen.lineTo(left(x[i]), top(y[i])));
      return pen.stroke();
    }
    const colours = shades && ramp(scale);
    const radius = (many ? 1.5 : 2.4) * (symbol === "circle" ? 1 : 1.3);
    for (let i = 0; i < x.length; i++) {
      const [across, down] = [left(x[i]), top(y[i])];
      if (colours) pen.fillStyle = colours[Math.round(shades[i] * STEPS)];
      if (many && symbol === "circle") {
        pen.fillRect(across - 1.25, down - 1.25, 2.5, 2.5);
        continue;
      }
      pen.beginPath();
      for (const [dx, dy] of OUTLINES[symbol]) pen.lineTo(across + radius * dx, down + radius * dy);
      pen.fill();
    }
  }

  window.varstar = { ...window.varstar, paint };
})();
