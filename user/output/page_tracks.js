// SPDX-License-Identifier: GPL-2.0
// The rows of the timeline. Each has a height, draw(context, view) with the origin at its own top
// left, and describe(time, y, view) for the pointer. A view maps times to pixels.

const threads = data.timeline.threads.map(
    ([name, tid, isSelected]) => ({name, label: `${name} ${tid}`, isSelected}));

// The threads of a name share a colour, and the busiest names get the most distinct ones.
function colourThreads() {
  const palette = [
    '#6ea8e5', '#f2b25c', '#74c495', '#b79ae0', '#e894b4', '#6cc9cf', '#cdc86a', '#c99f82',
    '#9aa7f0', '#a5d173', '#f0a089', '#8fb4bd'
  ];
  const busy = new Map();
  for (const {slices} of data.timeline.lanes) {
    for (let i = 0; i < slices.length; i += 5) {
      const {name} = threads[slices[i + 4]];
      busy.set(name, (busy.get(name) ?? 0) + slices[i + 1] - slices[i + 2]);
    }
  }
  const ranks = new Map([...busy].sort((a, b) => b[1] - a[1]).map(([name], rank) => [name, rank]));
  for (const thread of threads) {
    const rank = ranks.get(thread.name);
    const rare = `hsl(${hashOf(thread.name) % 360} 22% 72%)`;
    thread.colour = thread.isSelected ? palette[rank] ?? rare : '#b4bac5';
  }
}

// The first index at which the ascending values exceed `limit`.
function firstAbove(values, limit) {
  let low = 0;
  for (let high = values.length; low < high;) {
    const middle = low + high >> 1;
    if (values[middle] > limit)
      high = middle;
    else
      low = middle + 1;
  }
  return low;
}

// A gap that lost nothing is a pause of the whole trace.
const gapsOn = cpu => data.timeline.gaps.filter(([gapCpu, , lost]) => gapCpu === cpu || !lost);

function drawGaps(context, view, cpu, height) {
  context.fillStyle = theme.alarm;
  for (const [, time] of gapsOn(cpu)) context.fillRect(view.x(time) - 1, 0, 2, height);
}

function describeGap(cpu, time, view) {
  const gap = gapsOn(cpu).find(([, at]) => Math.abs(at - time) < 3 * view.pixel);
  return gap &&
      (gap[2] ? `${formatCount(gap[2])} events lost` : 'recording was stopped') +
      `\nbefore ${clock.ofDay(gap[1])}`;
}

function cpuTrack({cpu, slices}, height) {
  const count = slices.length / 5;
  const starts = new Float64Array(count);
  const ends = new Float64Array(count);
  for (let i = 0, time = 0; i < count; i++) {
    starts[i] = time += slices[5 * i];
    ends[i] = time += slices[5 * i + 1];
  }
  const busyShare = i => 1 - slices[5 * i + 2] / slices[5 * i + 1];
  const runsOf = i => slices[5 * i + 3];
  const threadOf = i => threads[slices[5 * i + 4]];

  function drawBar(context, thread, x, width, share) {
    const bar = Math.max(1, height * Math.min(share, 1));
    context.fillStyle = thread.isDimmed ? theme.line : thread.colour;
    context.fillRect(x, height - bar, width, bar);
  }

  // A pixel that several slices share is as high as it was busy, in the colour of the longest.
  function draw(context, view) {
    const busy = new Float32Array(Math.ceil(view.width) + 1);
    const longest = new Float32Array(busy.length);
    const owners = [];
    const wide = [];

    for (let i = firstAbove(ends, view.from); i < count && starts[i] < view.until; i++) {
      const left = Math.max(view.x(starts[i]), 0);
      const right = Math.min(view.x(ends[i]), view.width);
      const thread = threadOf(i);
      thread.timeInView += (right - left) * view.pixel * busyShare(i);
      if (right - left > 6) wide.push([i, left, right]);
      for (let x = Math.floor(left); x < right; x++) {
        const part = (Math.min(right, x + 1) - Math.max(left, x)) * busyShare(i);
        const claim = thread.isDimmed ? part : part + 1;
        busy[x] += part;
        if (claim > longest[x]) {
          longest[x] = claim;
          owners[x] = thread;
        }
      }
    }
    owners.forEach((thread, x) => drawBar(context, thread, x, 1, busy[x]));
    for (const [i, left, right] of wide) {
      context.fillStyle = theme.card;
      context.fillRect(right - 1, 0, 1, height);
      context.fillStyle = threadOf(i).isDimmed || busyShare(i) < 0.7 ? theme.faint : '#10141c';
      if (height >= 14) {
        const label = (runsOf(i) > 1 ? '≈ ' : '') + threadOf(i).label;
        fitText(context, label, left + 4, height / 2 + 1, right - left - 8);
      }
    }
    drawGaps(context, view, cpu, height);
  }

  function describe(time, y, view) {
    let i = firstAbove(ends, time);
    if (i === count || starts[i] > time + view.pixel) i = firstAbove(ends, time - view.pixel);
    if (i === count || starts[i] > time + view.pixel)
      return describeGap(cpu, time, view) || `idle\nCPU ${cpu} at ${clock.ofDay(time)}`;
    const span =
        `${formatDuration(ends[i] - starts[i])} on CPU ${cpu} from ${clock.ofDay(starts[i])}`;
    const merged = `${formatCount(runsOf(i))} short runs, ${Math.round(100 * busyShare(i))}% busy`;
    return describeGap(cpu, time, view) ||
        (runsOf(i) > 1 ? `${merged}\nled by ` : '') + `${threadOf(i).label}\n${span}`;
  }

  return {title: `CPU ${cpu}`, height, draw, describe};
}

// Stands in for a CPU's tasks when the trace has no scheduler events.
function activityTrack({cpu, activity}, height, most) {
  const step = data.length / activity.length;
  return {
    title: `CPU ${cpu}`,
    height,
    draw(context, view) {
      context.fillStyle = theme.accent;
      activity.forEach((count, i) => {
        const bar = count && Math.max(1, height * count / most);
        context.fillRect(view.x(i * step), height - bar, Math.max(1, step / view.pixel), bar);
      });
      drawGaps(context, view, cpu, height);
    },
    describe: (time, y, view) => describeGap(cpu, time, view) ||
        `${formatCount(activity[Math.floor(time / step)] ?? 0)} events\n` +
            `in ${formatDuration(step)} at ${clock.ofDay(time)}`,
  };
}

// Comes after the CPUs, whose drawing adds up the time in view.
function legendTrack() {
  const height = 18;

  function draw(context, view) {
    const names = new Map();
    for (const {name, colour, timeInView} of threads.filter(thread => thread.timeInView))
      names.set(name, {name, colour, time: timeInView + (names.get(name)?.time ?? 0)});
    context.fillStyle = theme.card;
    context.fillRect(0, 0, view.width, height);
    let x = 0;
    for (const {name, colour, time} of [...names.values()].sort((a, b) => b.time - a.time)) {
      const text = `${name} ${formatDuration(time)}`;
      const end = x + 14 + context.measureText(text).width;
      if (end > view.width) break;
      context.fillStyle = colour;
      context.fillRect(x, 5, 10, 10);
      context.fillStyle = theme.faint;
      context.fillText(text, x + 14, 10.5);
      x = end + 14;
    }
  }

  return {height, draw};
}

function heatTrack({title, total, columns, cells, longest}) {
  const height = 76;
  const step = data.length / columns;
  const rowStart = row => 2 ** (row >> 1) * (row & 1 ? 1.5 : 1);
  let low = Infinity;
  let high = 0;
  for (let i = 1; i < cells.length; i += 3) {
    low = Math.min(low, cells[i]);
    high = Math.max(high, cells[i] + 3);
  }
  low = Math.max(0, Math.min(low, high - 12));
  const rowHeight = height / (high - low);
  const yOf = ns => height - (2 * Math.log2(Math.max(ns, 1)) - low) * rowHeight;
  const worst = longest.reduce((a, b) => b[1] > a[1] ? b : a);
  let group = 1;
  let counts = new Map();

  // Columns are grouped until a cell is some pixels wide.
  function drawCells(context, view) {
    let most = 1;
    group = 2 ** Math.max(0, Math.ceil(Math.log2(4 * view.pixel / step)));
    counts = new Map();
    for (let i = 0; i < cells.length; i += 3) {
      const column = Math.floor(cells[i] / group);
      if ((column + 1) * group * step < view.from || column * group * step > view.until) continue;
      const key = column * 128 + cells[i + 1];
      counts.set(key, (counts.get(key) ?? 0) + cells[i + 2]);
      most = Math.max(most, counts.get(key));
    }
    for (const [key, count] of counts) {
      const heat = Math.log(count) / Math.log(Math.max(most, 8));
      const lightness = darkScheme.matches ? 38 + 42 * heat : 76 - 52 * heat;
      const left = Math.round(Math.max(view.x((key >> 7) * group * step), 0));
      const right = Math.round(Math.min(view.x(((key >> 7) + 1) * group * step), view.width));
      const top = Math.round(height - (key % 128 + 1 - low) * rowHeight);
      context.fillStyle = `hsl(${200 + 50 * heat} 70% ${lightness}%)`;
      context.fillRect(
          left, top, right - left, Math.round(height - (key % 128 - low) * rowHeight) - top);
    }
  }

  const inView = view =>
      longest.filter(([at, length]) => at + length >= view.from && at <= view.until);

  function draw(context, view) {
    drawCells(context, view);
    context.fillStyle = theme.alarm;
    for (const [at, length] of inView(view).sort((a, b) => b[1] - a[1]).slice(0, 5)) {
      const left = Math.max(view.x(at), 0);
      context.fillRect(left, yOf(length) - 1, Math.min(view.x(at + length), view.width) - left, 2);
      context.beginPath();
      context.arc(view.x(at), yOf(length), 3, 0, 2 * Math.PI);
      context.fill();
    }
  }

  function intervalAt(time, y, view) {
    return inView(view).find(
        ([at, length]) => Math.abs(yOf(length) - y) < 5 && time > at - 4 * view.pixel &&
            time < at + length + 4 * view.pixel);
  }

  function describe(time, y, view) {
    const interval = intervalAt(time, y, view);
    const row = low + Math.floor((height - y) / rowHeight);
    const count = counts.get(Math.floor(time / step / group) * 128 + row);
    if (interval) {
      const [at, length, name, tid] = interval;
      return `${formatDuration(length)}: ${name} ${tid}\nfrom ${clock.ofDay(at)}; click to zoom`;
    }
    return count &&
        `${formatCount(count)} of ${formatDuration(rowStart(row))} to ` +
        `${formatDuration(rowStart(row + 1))}\nin ${formatDuration(group * step)} at ${
            clock.ofDay(time)}`;
  }

  const decades = [...Array(15).keys()].map(power => 10 ** power);
  const stride = Math.ceil(12 / (yOf(1) - yOf(10)));
  const scale = decades.filter((ns, i) => i % stride === 0 && yOf(ns) > 5 && yOf(ns) < height - 5)
                    .map(ns => [yOf(ns), formatDuration(ns)]);
  const detail = `${formatCount(total)} in all, the longest ${formatDuration(worst[1])}`;
  return {heading: title, detail, scale, height, draw, describe, intervalAt};
}

function noteTrack() {
  const height = 18;
  return {
    title: 'Marks',
    height,
    draw(context, view) {
      data.notes.forEach(([time, isTrigger, text], i) => {
        const next = i + 1 < data.notes.length ? view.x(data.notes[i + 1][0]) : view.width;
        context.fillStyle = isTrigger ? theme.alarm : theme.mark;
        context.fillRect(Math.min(view.x(time), view.width - 2), 0, 2, height);
        fitText(context, text, view.x(time) + 6, height / 2 + 1, next - view.x(time) - 10);
      });
    },
    describe: (time, y, view) =>
        data.notes.filter(note => Math.abs(note[0] - time) < 6 * view.pixel)
            .slice(0, 8)
            .map(([at, isTrigger,
                   text]) => `${text}\n${isTrigger ? 'trigger' : 'mark'} at ${clock.ofDay(at)}`)
            .join('\n'),
  };
}

function makeTracks() {
  colourThreads();
  const lanes = data.timeline.lanes;
  const height = clamp(Math.floor(420 / lanes.length), 5, 26);
  const most = Math.max(1, ...lanes.map(lane => Math.max(0, ...lane.activity)));
  return [
    ...data.notes.length ? [noteTrack()] : [],
    ...lanes.map(
        lane => lane.activity.length ? activityTrack(lane, height, most) : cpuTrack(lane, height)),
    ...threads.length ? [legendTrack()] : [],
    ...data.heatMaps.map(heatTrack),
  ];
}
