// SPDX-License-Identifier: GPL-2.0
// What the charts share. Names from the trace reach the page only as text, never as markup.
'use strict';

const data = JSON.parse(document.getElementById('data').textContent);
const darkScheme = matchMedia('(prefers-color-scheme: dark)');
const theme = {};

function readTheme() {
  const style = getComputedStyle(document.documentElement);
  for (const name of ['card', 'text', 'faint', 'line', 'lane', 'accent', 'wash', 'alarm', 'mark'])
    theme[name] = style.getPropertyValue('--' + name);
}
readTheme();
darkScheme.addEventListener('change', readTheme);

function element(parent, tag, properties) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

function formatCount(count) {
  return count.toLocaleString('en-US');
}

function formatDuration(ns) {
  const units = [[3600e9, 'h'], [60e9, 'min'], [1e9, 's'], [1e6, 'ms'], [1e3, 'µs'], [1, 'ns']];
  const [scale, name] = units.find(([size]) => ns >= size) ?? [1, 'ns'];
  return Number((ns / scale).toPrecision(3)) + name;
}

// Times count from data.start, and are shown in its zone, not in the browser's.
const clock = (() => {
  const [, whole, fraction, zone] = data.start.match(/^(.*)\.(\d{9})(.*)$/);
  const second = zone ? Date.parse(whole + 'Z') / 1000 : Number(whole);

  function parts(time) {
    const ns = Number(fraction) + Math.round(time);
    const at = second + Math.floor(ns / 1e9);
    const text = zone ? new Date(at * 1000).toISOString().slice(0, 19) : String(at);
    return [text, String(ns % 1e9).padStart(9, '0')];
  }

  return {
    // How far the start lies past a multiple of `step` on the clock.
    phase: step => (Number(fraction) + second % 86400 * 1e9) % step,
    exact: time => parts(time).join('.') + zone,
    ofDay(time, decimals = 6) {
      const [text, ns] = parts(time);
      return text.replace(/.*T/, '') + (decimals > 0 ? '.' + ns.slice(0, decimals) : '');
    },
  };
})();

function hashOf(text) {
  let hash = 2166136261;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 16777619);
  return (hash ^ hash >>> 15) >>> 0;
}

const tip = element(document.body, 'div', {id: 'tip', hidden: true});

function showTip(pointer, text) {
  tip.hidden = !text;
  if (!text) return;
  tip.textContent = text;
  tip.style.left = '0';
  tip.style.left = clamp(pointer.clientX + 14, 0, innerWidth - tip.offsetWidth - 20) + 'px';
  tip.style.top = clamp(pointer.clientY + 18, 0, innerHeight - tip.offsetHeight) + 'px';
}

// Calls paint(context, width), in CSS pixels, whenever the canvas needs it or redraw() asks.
function makeChart(parent, heightOf, paint) {
  const canvas = element(parent, 'canvas');
  let isDue = false;

  function draw() {
    const context = canvas.getContext('2d');
    canvas.style.height = heightOf() + 'px';
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = heightOf() * devicePixelRatio;
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = '11px system-ui, sans-serif';
    context.textBaseline = 'middle';
    isDue = false;
    paint(context, canvas.clientWidth);
  }

  function redraw() {
    if (!isDue) requestAnimationFrame(draw);
    isDue = true;
  }

  addEventListener('resize', redraw);
  addEventListener('DOMContentLoaded', draw);
  darkScheme.addEventListener('change', redraw);
  canvas.addEventListener('pointerleave', () => showTip(null, ''));
  return {canvas, redraw};
}

// Writes as much of the text as fits, if that is enough to be of use.
function fitText(context, text, x, y, width) {
  if (width < 24) return;
  const full = context.measureText(text).width;
  const kept = Math.floor(text.length * (width - 10) / full);
  context.fillText(full <= width ? text : text.slice(0, kept) + '…', x, y);
}
