// Plays and scrubs a figure's frames, gliding between them.
((app) => {
  const SECONDS = 6;
  const POSITIONS = 1000;

  function tracesAt(figure, share) {
    const place = share * (figure.frames.length - 1);
    const [before, after] = [figure.frames[Math.floor(place)], figure.frames[Math.ceil(place)]];
    const between = (from, to) => from.map((value, i) => value + (place % 1) * (to[i] - value));
    const traces = [...figure.data];
    before.traces.forEach((index, n) => {
      const [from, to] = [before.data[n], after.data[n]];
      traces[index] = { ...traces[index], x: between(from.x, to.x), y: between(from.y, to.y) };
    });
    return traces;
  }

  /**
   * Put controls into `bar` for the figure in `element`. `load` resolves to that figure with its frames, or to
   * nothing; `rest(frame, traces)` is told where playing stopped, with -1 for the end.
   */
  app.player = (bar, element, load, rest) => {
    const button = app.make("button", { className: "play" });
    const slider = app.make("input", { type: "range", max: POSITIONS, step: "any", ariaLabel: "Moment of training" });
    const caption = app.make("span", { className: "caption" });
    bar.append(button, slider, caption);
    let loading, figure, staged, playing;

    const share = () => slider.value / POSITIONS;
    const nearest = () => Math.round(share() * (figure.frames.length - 1));

    function setPlaying(now) {
      playing = now;
      button.textContent = now ? "❚❚ Pause" : "▶ Play";
      button.ariaLabel = now ? "Pause training" : "Play training";
    }

    async function stage() {
      const mine = (loading ??= load());
      const loaded = await mine;
      if (mine !== loading) return false;
      if (!loaded) return reset(), false;
      figure = loaded;
      await (staged ??= app.draw(element, figure));
      return mine === loading;
    }

    function show() {
      const plot = app.plotIn(element);
      app.paint(plot, tracesAt(figure, share()).map((trace, i) => ({ ...trace, visible: plot.data[i]?.visible })));
      caption.textContent = figure.frames[nearest()].name;
    }

    function stop() {
      setPlaying(false);
      const [frame, last] = [nearest(), figure.frames.length - 1];
      slider.value = (POSITIONS * frame) / last;
      show();
      staged = undefined;
      rest(frame === last ? -1 : frame, tracesAt(figure, frame / last));
    }

    async function play() {
      setPlaying(true);
      if (!(await stage())) return;
      const [start, from] = [performance.now(), share() < 1 ? share() : 0];
      const step = () => {
        if (!playing || !bar.isConnected) return;
        slider.value = POSITIONS * (from + (performance.now() - start) / 1000 / SECONDS);
        if (share() >= 1) return stop();
        show();
        requestAnimationFrame(step);
      };
      step();
    }

    /** Drop the frames, which no longer match the figure. */
    function forget() {
      setPlaying(false);
      loading = staged = undefined;
    }

    function reset(reason = "") {
      forget();
      slider.value = POSITIONS;
      button.disabled = slider.disabled = Boolean(reason);
      caption.textContent = reason || "End of training";
    }

    button.onclick = async () => (playing ? (await stage()) && stop() : play());
    slider.oninput = async () => {
      setPlaying(false);
      if (await stage()) show();
    };
    slider.onchange = async () => (await stage()) && stop();
    slider.onkeydown = ({ key }) => {
      // One key press must reach the next frame, or stopping would snap back.
      const direction = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 }[key] ?? 0;
      slider.value = +slider.value + (direction * POSITIONS * 0.55) / ((figure?.frames.length ?? 40) - 1);
    };
    reset();
    return { reset, forget, isPlaying: () => playing };
  };
})(window.betascope);
