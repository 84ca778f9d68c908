// Draws a plot's "paint…" traces on a canvas that follows plotly's axes. SVG is too slow for thousands of
// moving points, and WebGL is not everywhere. Plotly still does the axes, legend, hover, zoom and export.
((app) => {
  const arm = [[0.4, 0.4], [1.2, 0.4], [1.2, -0.4]];
  const quarterTurns = (corners) => [0, 1, 2, 3].flatMap((turns) => corners.map((corner) => turned(corner, (-turns * Math.PI) / 2)));
  const turned = ([x, y], angle) => [x * Math.cos(angle) - y * Math.sin(angle), x * Math.sin(angle) + y * Math.cos(angle)];
  // Corners in marker radii, as plotly draws them.
  const CORNERS = {
    square: quarterTurns([[1, 1]]),
    diamond: quarterTurns([[1.3, 0]]),
    cross: quarterTurns(arm),
    x: quarterTurns(arm).map((corner) => turned(corner, Math.PI / 4)),
    "triangle-up": [[-1.155, 0.5], [1.155, 0.5], [0, -1]],
    "triangle-down": [[-1.155, -0.5], [1.155, -0.5], [0, 1]],
  };
  const stamps = new Map();

  /** A marker as its colour and the pixels that it covers: x, y and coverage for each. */
  function stampOf({ color, symbol, size }, ratio) {
    const radius = Math.round(size * ratio * 4) / 8;
    const key = `${color} ${symbol} ${radius}`;
    if (stamps.has(key)) return stamps.get(key);
    const reach = Math.ceil(1.4 * radius) + 1;
    const side = 2 * reach + 1;
    const pen = app.make("canvas", { width: side, height: side }).getContext("2d", { willReadFrequently: true });
    pen.fillStyle = pen.strokeStyle = color;
    pen.fillRect(0, 0, 1, 1);
    const rgb = pen.getImageData(0, 0, 1, 1).data;
    pen.clearRect(0, 0, 1, 1);
    pen.translate(side / 2, side / 2);
    pen.lineWidth = ratio;
    const corners = CORNERS[symbol.replace("-open", "")];
    if (corners) corners.forEach(([x, y]) => pen.lineTo(x * radius, y * radius));
    else pen.arc(0, 0, radius, 0, 2 * Math.PI);
    pen.closePath();
    symbol.endsWith("-open") ? pen.stroke() : pen.fill();
    const pixels = [];
    pen.getImageData(0, 0, side, side).data.forEach((alpha, index) => {
      const pixel = index >> 2;
      if (index % 4 === 3 && alpha) pixels.push((pixel % side) - reach, Math.floor(pixel / side) - reach, alpha);
    });
    return stamps.set(key, { rgb, pixels: Int32Array.from(pixels) }).get(key);
  }

  /** Blend markers straight into the pixels, which beats one drawImage each several times over. */
  function stampAll({ data, width, height }, trace, { across, down }, ratio) {
    const { x: xs, y: ys, marker } = trace;
    const { opacity, colorscale } = marker;
    // With a colour scale, which lists each of its steps twice, a point's colour is the number of its step.
    const colours = colorscale ? colorscale.filter((_, index) => index % 2).map(([, colour]) => colour) : [marker.color];
    const inks = colours.map((color) => stampOf({ ...marker, color }, ratio));
    for (let i = 0; i < xs.length; i++) {
      const { rgb, pixels } = inks[colorscale ? Math.floor(marker.color[i]) : 0];
      const red = rgb[0], green = rgb[1], blue = rgb[2];
      const left = Math.floor(across(xs[i]));
      const top = Math.floor(down(ys[i]));
      if (!(left > -20 && left < width + 20 && top > -20 && top < height + 20)) continue;
      const strength = (opacity.length ? opacity[i] : opacity) / 255;
      for (let p = 0; p < pixels.length; p += 3) {
        const x = left + pixels[p];
        const y = top + pixels[p + 1];
        if (x < 0 || x >= width || y < 0 || y >= height) continue;
        const at = 4 * (y * width + x);
        const cover = strength * pixels[p + 2];
        const alpha = cover + (data[at + 3] / 255) * (1 - cover);
        const share = cover / alpha;
        data[at] += share * (red - data[at]);
        data[at + 1] += share * (green - data[at + 1]);
        data[at + 2] += share * (blue - data[at + 2]);
        data[at + 3] = 255 * alpha;
      }
    }
  }

  function strokeAll(pen, { x, y, line }, { across, down }, ratio) {
    pen.beginPath();
    for (let i = 0; i < x.length; i++) {
      if (Number.isNaN(x[i])) continue;
      i && !Number.isNaN(x[i - 1]) ? pen.lineTo(across(x[i]), down(y[i])) : pen.moveTo(across(x[i]), down(y[i]));
    }
    Object.assign(pen, { strokeStyle: line.color, lineWidth: line.width * ratio }).stroke();
  }

  app.isPainted = (trace) => Boolean(trace.uid?.startsWith("paint"));

  /** Paint the plot's own traces, or others in their place. Lines go over markers. */
  app.paint = (plot, traces = plot.data) => {
    const painted = traces.filter((trace) => app.isPainted(trace) && trace.visible !== "legendonly");
    let canvas = plot.querySelector("canvas.painted");
    if (!painted.length) return canvas?.remove();
    if (!canvas) plot.querySelector(".main-svg").after((canvas = app.make("canvas", { className: "painted" })));
    const { xaxis, yaxis } = plot._fullLayout;
    const ratio = window.devicePixelRatio;
    const [width, height] = [xaxis, yaxis].map((axis) => Math.max(1, Math.round(axis._length * ratio)));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    canvas.style.cssText = `left:${xaxis._offset}px;top:${yaxis._offset}px;width:${xaxis._length}px;height:${yaxis._length}px`;

    const [[left, right], [bottom, top]] = [xaxis.range, yaxis.range];
    const [perX, perY] = [width / (right - left), height / (top - bottom)];
    const scales = { across: (x) => (x - left) * perX, down: (y) => (top - y) * perY };
    const pen = canvas.getContext("2d", { willReadFrequently: true });
    const image = pen.createImageData(width, height);
    painted.filter((trace) => trace.marker).forEach((trace) => stampAll(image, trace, scales, ratio));
    pen.putImageData(image, 0, 0);
    painted.filter((trace) => trace.line).forEach((trace) => strokeAll(pen, trace, scales, ratio));
  };
})(window.betascope);
