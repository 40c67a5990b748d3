// @ts-check
// Steps through the solution. The page holds every step already; this only shows and moves.
"use strict";

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T[]}
 */
function all(selector, type) {
  return [...document.querySelectorAll(selector)].flatMap((found) => (found instanceof type ? [found] : []));
}

const [slider] = all("#step", HTMLInputElement);
const [counter] = all("#counter", HTMLOutputElement);
const [play, back, next] = all(".controls button", HTMLButtonElement);
const [list] = all(".steps", HTMLOListElement);
const captions = all(".steps li", HTMLLIElement);
const states = all(".state", HTMLPreElement);
const appearing = all("[data-from]", SVGElement);
const moving = all("[data-places]", SVGElement);

const last = captions.length - 1;
/** Milliseconds a step, so that a long solution plays in about fifteen seconds. */
const pace = Math.min(1100, Math.max(60, 15000 / captions.length));
/** @type {number | undefined} */
let timer;

/** @param {number} wanted */
function show(wanted) {
  const step = Math.max(0, Math.min(last, wanted));
  slider.valueAsNumber = step;
  counter.textContent = `${step} / ${last}`;
  captions.forEach((caption, i) => (caption.ariaCurrent = i === step ? "step" : null));
  list.scrollTop = captions[step].offsetTop - (list.clientHeight - captions[step].clientHeight) / 2;
  states.forEach((state, i) => (state.hidden = i !== step));
  for (const part of appearing) {
    const age = step - Number(part.dataset.from);
    part.classList.toggle("future", age < 0);
    part.style.setProperty("--age", String(age));
  }
  for (const part of moving) {
    const places = (part.dataset.places ?? "").trim().split(/\s+/);
    const [x, y] = places[Math.min(step, places.length - 1)].split(",");
    part.style.transform = `translate(${x}px, ${y}px)`;
  }
}

/** @param {number} step */
function pauseAt(step) {
  clearInterval(timer);
  timer = undefined;
  play.textContent = "Play";
  show(step);
}

function start() {
  show(slider.valueAsNumber === last ? 0 : slider.valueAsNumber);
  play.textContent = "Pause";
  timer = window.setInterval(() => {
    const step = slider.valueAsNumber + 1;
    (step < last ? show : pauseAt)(step);
  }, pace);
}

play.onclick = () => (timer === undefined ? start() : pauseAt(slider.valueAsNumber));
back.onclick = () => pauseAt(slider.valueAsNumber - 1);
next.onclick = () => pauseAt(slider.valueAsNumber + 1);
slider.oninput = () => pauseAt(slider.valueAsNumber);
captions.forEach((caption, i) => (caption.onclick = () => pauseAt(i)));

const linked = /^#step=(\d+)$/.exec(location.hash);
if (linked || last === 0 || matchMedia("(prefers-reduced-motion: reduce)").matches) {
  pauseAt(Number(linked?.[1] ?? 0));
} else {
  start();
}
// Parts glide only after the browser has put them in their first places.
document.body.getBoundingClientRect();
document.body.style.setProperty("--glide", `${Math.min(600, pace * 0.8)}ms`);
