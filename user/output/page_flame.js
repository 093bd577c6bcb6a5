// SPDX-License-Identifier: GPL-2.0
// Flame graphs, drawn from the root downwards.

function buildTree({total, nodes, names}) {
  const path = [{name: 'all', depth: 0, start: 0, weight: total, used: 0}];
  const all = [path[0]];
  for (let i = 0; i < nodes.length; i += 3) {
    const [depth, name, weight] = nodes.slice(i, i + 3);
    const parent = path[depth - 1];
    path[depth] = {name: names[name], depth, start: parent.start + parent.used, weight, used: 0};
    parent.used += weight;
    all.push(path[depth]);
  }
  return all;
}

function makeFlame(flame, index) {
  const ROW = 18;
  const parent = document.querySelectorAll('.flame')[index];
  const tools = element(parent, 'div', {className: 'tools'});
  const hint = element(tools, 'span', {className: 'note'});
  const search = element(tools, 'input', {type: 'search', placeholder: 'Highlight a function'});
  const nodes = buildTree(flame);
  const share = weight => (100 * weight / flame.total).toFixed(1) + '%';
  const isFound = node =>
      search.value && node.name.toLowerCase().includes(search.value.toLowerCase());
  let focus = nodes[0];

  const visible = () => nodes.filter(
      node => node.weight * 1500 > focus.weight && node.start < focus.start + focus.weight &&
          node.start + node.weight > focus.start);
  const heightOf = () =>
      ROW * (1 + visible().reduce((depth, node) => Math.max(depth, node.depth), 0));

  function colourOf(node) {
    const hash = hashOf(node.name);
    if (isFound(node)) return '#d98cf0';
    if (node.depth < Math.max(focus.depth, 1)) return '#c5cbd6';
    return `hsl(${(flame.isTime ? 185 : 12) + hash % 36} ${search.value ? 20 : 85}% ${
        68 + hash % 11}%)`;
  }

  // Counts a found frame below another only once.
  function foundWeight() {
    let sum = 0;
    let end = 0;
    for (const node of nodes) {
      if (node.start >= end && isFound(node)) {
        sum += node.weight;
        end = node.start + node.weight;
      }
    }
    return sum;
  }

  const {canvas, redraw} = makeChart(parent, heightOf, (context, width) => {
    const x = weight => clamp((weight - focus.start) / focus.weight, 0, 1) * width;
    for (const node of visible()) {
      const left = x(node.start);
      const size = x(node.start + node.weight) - left;
      context.fillStyle = colourOf(node);
      context.fillRect(left, node.depth * ROW, size > 2 ? size - 1 : size, ROW - 1);
      context.fillStyle = '#10141c';
      fitText(context, node.name, left + 4, node.depth * ROW + ROW / 2, size - 8);
    }
    hint.textContent = search.value ? `${share(foundWeight())} of the whole matches` :
                                      'Click a frame to zoom in, and one above it to zoom out';
  });

  function nodeAt(pointer) {
    const at = focus.start + pointer.offsetX / canvas.clientWidth * focus.weight;
    const depth = Math.floor(pointer.offsetY / ROW);
    return nodes.find(
        node => node.depth === depth && at >= node.start && at < node.start + node.weight);
  }

  canvas.addEventListener('pointermove', pointer => {
    const node = nodeAt(pointer);
    const format = flame.isTime ? formatDuration : formatCount;
    showTip(pointer, node && `${node.name}\n${format(node.weight)}, ${share(node.weight)}`);
  });
  canvas.addEventListener('click', pointer => {
    focus = nodeAt(pointer) ?? focus;
    redraw();
  });
  search.addEventListener('input', redraw);
}

data.flames.forEach(makeFlame);
