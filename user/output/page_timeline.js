// SPDX-License-Identifier: GPL-2.0
// The time axis that CPUs and heat maps share, and moving along it.

const timeline = (() => {
  const GUTTER = 56;
  const AXIS = 22;
  const card = element(document.getElementById('timeline'), 'article');
  const tools = element(card, 'div', {className: 'tools'});
  const tracks = makeTracks();
  const view =
      {from: 0, until: data.length, width: 1, pixel: 1, x: time => (time - view.from) / view.pixel};
  let drag = null;
  let height = AXIS;

  for (const track of tracks) {
    track.top = height + (track.heading ? 26 : 0);
    height = track.top + track.height + (track.height > 10 ? 3 : 1);
  }

  element(tools, 'h3', {textContent: 'Timeline'});
  element(tools, 'span', {
    className: 'note',
    textContent: 'Drag to zoom in · Ctrl+wheel or W S to zoom · Shift+wheel or A D to move',
  });
  const search = element(
      tools, 'input', {type: 'search', placeholder: 'Highlight a task', hidden: !threads.length});
  element(tools, 'button', {textContent: 'Whole trace', onclick: () => show(0, data.length)});
  const {canvas, redraw} = makeChart(card, () => height, paint);
  const footer = element(card, 'p', {className: 'moment'});
  const length = element(footer, 'b');
  const command = element(footer, 'code');
  const merged = element(card, 'p', {
    className: 'note',
    textContent: `Runs shorter than ${formatDuration(data.timeline.grain)} are merged (≈). ` +
        'A report with this --since and --until has each of them.',
  });

  function tickStep() {
    const steps = [...Array(10).keys()].flatMap(power => [1, 2, 5].map(n => n * 10 ** power));
    steps.push(...[10, 30, 60, 120, 300, 600, 1800, 3600, 10800, 21600].map(n => n * 1e9));
    const least = 125 * view.pixel;
    return steps.find(step => step >= least) ?? Math.ceil(least / 86400e9) * 86400e9;
  }

  function paintAxis(context) {
    const step = tickStep();
    const decimals = 9 - Math.floor(Math.log10(step));
    const phase = clock.phase(step);
    for (let time = Math.ceil((view.from + phase) / step) * step - phase; time < view.until;
         time += step) {
      const x = GUTTER + Math.round(view.x(time));
      context.fillStyle = theme.line;
      context.fillRect(x, 2, 1, AXIS - 2);
      context.fillStyle = theme.faint;
      context.fillText(
          step < 86400e9 ? clock.ofDay(time, decimals) : clock.exact(time).slice(0, 10), x + 5, 10);
    }
  }

  function paintLabels(context, track) {
    if (track.heading) {
      context.font = '600 12px system-ui, sans-serif';
      context.fillStyle = theme.text;
      context.fillText(track.heading, 0, -10);
      const end = context.measureText(track.heading).width;
      context.font = '11px system-ui, sans-serif';
      context.fillStyle = theme.faint;
      context.fillText(track.detail, end + 10, -10);
    }
    context.fillStyle = theme.faint;
    context.textAlign = 'right';
    for (const [y, text] of track.scale ?? []) context.fillText(text, -8, y);
    // Thin lanes have no room for a label each.
    if (track.title && tracks.indexOf(track) % Math.ceil(12 / track.height) === 0)
      context.fillText(track.title, -8, track.height / 2 + 1);
    context.textAlign = 'left';
  }

  function paint(context, width) {
    view.width = Math.max(width - GUTTER, 1);
    view.pixel = (view.until - view.from) / view.width;
    for (const thread of threads) thread.timeInView = 0;
    paintAxis(context);
    for (const track of tracks) {
      context.save();
      context.translate(GUTTER, track.top);
      paintLabels(context, track);
      context.beginPath();
      context.rect(0, 0, view.width, track.height);
      context.clip();
      context.fillStyle = theme.lane;
      context.fill();
      track.draw(context, view);
      context.restore();
    }
    context.fillStyle = theme.wash;
    if (drag)
      context.fillRect(
          GUTTER + view.x(drag.from), 0, (drag.until - drag.from) / view.pixel, height);
    length.textContent = formatDuration(view.until - view.from);
    command.textContent = `bpfpersist show${data.source} --since ${
        clock.exact(view.from)} --until ${clock.exact(view.until)}`;
    merged.hidden = data.timeline.grain < 8 * view.pixel;
  }

  function show(from, until) {
    const span = Math.min(Math.max(until - from, 500), data.length);
    view.from = clamp(from, 0, data.length - span);
    view.until = view.from + span;
    redraw();
  }

  function showAround(from, until) {
    const margin = Math.max((until - from) / 4, 1000);
    show(from - margin, until + margin);
  }

  const zoom = (factor, at) =>
      show(at - (at - view.from) * factor, at + (view.until - at) * factor);
  const move = pixels => show(view.from + pixels * view.pixel, view.until + pixels * view.pixel);
  const timeAt = pointer => view.from + clamp(pointer.offsetX - GUTTER, 0, view.width) * view.pixel;

  function ask(method, pointer) {
    const track = tracks.find(t => pointer.offsetY >= t.top && pointer.offsetY < t.top + t.height);
    return track && track[method] &&
        track[method](timeAt(pointer), pointer.offsetY - track.top, view);
  }

  canvas.addEventListener('pointerdown', pointer => {
    drag = {from: timeAt(pointer), until: timeAt(pointer)};
    canvas.setPointerCapture(pointer.pointerId);
  });
  canvas.addEventListener('pointermove', pointer => {
    if (drag) {
      drag.until = timeAt(pointer);
      redraw();
    }
    showTip(
        pointer,
        drag ? formatDuration(Math.abs(drag.until - drag.from)) : ask('describe', pointer));
  });
  canvas.addEventListener('pointerup', pointer => {
    const interval = ask('intervalAt', pointer);
    if (drag && Math.abs(drag.until - drag.from) > 4 * view.pixel)
      show(Math.min(drag.from, drag.until), Math.max(drag.from, drag.until));
    else if (interval)
      showAround(interval[0], interval[0] + interval[1]);
    drag = null;
    showTip(pointer, '');
    redraw();
  });
  canvas.addEventListener('pointercancel', () => drag = null);
  canvas.addEventListener('wheel', wheel => {
    if (wheel.ctrlKey || wheel.metaKey)
      zoom(2 ** clamp(wheel.deltaY / 100, -1, 1), timeAt(wheel));
    else if (wheel.shiftKey || Math.abs(wheel.deltaX) > Math.abs(wheel.deltaY))
      move(wheel.deltaX || wheel.deltaY);
    else
      return;
    wheel.preventDefault();
  }, {passive: false});
  addEventListener('keydown', key => {
    const middle = (view.from + view.until) / 2;
    const action = {
      w: () => zoom(0.5, middle),
      s: () => zoom(2, middle),
      a: () => move(-view.width / 5),
      d: () => move(view.width / 5),
    }[key.key];
    if (action && key.target.tagName !== 'INPUT' && !key.ctrlKey && !key.metaKey) action();
  });
  search.addEventListener('input', () => {
    for (const thread of threads)
      thread.isDimmed = !thread.label.toLowerCase().includes(search.value.toLowerCase());
    redraw();
  });

  return {
    tracks,
    reveal(from, until) {
      showAround(from, until);
      scrollTo(0, 0);
    },
  };
})();
