// SPDX-License-Identifier: GPL-2.0
// Sorting the tables, and going from their times to the timeline.

function sortBy(heading) {
  const table = heading.closest('table');
  const isNumeric = heading.classList.contains('n');
  const order = heading.getAttribute('aria-sort');
  const descends = order ? order === 'ascending' : isNumeric;
  const hasValues = isNumeric || table.querySelector(`.time:nth-child(${heading.cellIndex + 1})`);
  const keyOf = row => {
    const cell = row.rows[0].cells[heading.cellIndex];
    return hasValues ? Number(cell.dataset.value || -1) : cell.textContent;
  };

  for (const other of heading.parentNode.cells) other.removeAttribute('aria-sort');
  heading.setAttribute('aria-sort', descends ? 'descending' : 'ascending');
  const rows = [...table.tBodies].map(row => [keyOf(row), row]);
  rows.sort(([a], [b]) => ((a > b) - (a < b)) * (descends ? -1 : 1));
  rows.forEach(([, row]) => table.appendChild(row));
}

document.addEventListener('click', ({target}) => {
  const time = Number(target.dataset.value);
  const reach = Math.min(data.length / 50, 20e6);
  if (target.matches('thead th'))
    sortBy(target);
  else if (target.matches('.time'))
    timeline.reveal(time - reach, time + reach);
});

for (const moment of document.querySelectorAll('.moment[data-from]')) {
  moment.prepend(element(moment, 'button', {
    textContent: 'Worst moment on the timeline',
    onclick: () => timeline.reveal(Number(moment.dataset.from), Number(moment.dataset.until)),
  }));
}
