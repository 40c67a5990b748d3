// @ts-check
// Steps through the solution. The page holds every step already; this only shows and moves.

const [slider] = all("#step", HTMLInputElement);
const [counter] = all("#counter", HTMLOutputElement);
const [play, back, next] = all(".playback button", HTMLButtonElement);
const [list] = all(".steps", HTMLOListElement);
const captions = all(".steps li", HTMLLIElement);
const states = all(".state", HTMLPreElement);
const appearing = all("[data-from]", SVGElement).map((part) => ({ part, from: Number(part.dataset.from), age: Infinity }));
const moving = all("[data-places]", SVGGraphicsElement).map((part) => {
  const places = (part.dataset.places ?? "").trim().split(/\s+/);
  return { part, at: (/** @type {number} */ step) => places[Math.min(step, places.length - 1)] };
});
const maxAge = Number(picture?.dataset.maxAge ?? Infinity);

const last = captions.length - 1;
/** Milliseconds a frame, so that a long solution plays in about fifteen seconds. */
const pace = Math.min(1100, Math.max(60, 15000 / captions.length));
/** Steps a frame, so that none plays much longer than a minute. The buttons still reach each step. */
const stride = Math.ceil(captions.length / 1000);
/** @type {number | undefined} */
let timer;
/** @type {HTMLLIElement | undefined} */
let current;

/** @param {number} step */
function mark(step) {
  if (current) current.ariaCurrent = null;
  current = captions.findLast((caption, i) => i <= step && caption.firstChild);
  if (!current) return;
  current.ariaCurrent = "step";
  const top = current.offsetTop - Math.max(0, list.clientHeight - current.clientHeight) / 2;
  if (follows(list)) steer(list, () => list.scrollTo({ top }));
}

/** @param {number} wanted */
function show(wanted) {
  const step = Math.max(0, Math.min(last, wanted));
  slider.valueAsNumber = step;
  counter.textContent = `${step} / ${last}`;
  states.forEach((state, i) => (state.hidden = i !== step));
  for (const entry of appearing) {
    // Restyling is slow, so parts that stay hidden or have stopped ageing are left alone.
    const age = Math.max(-1, Math.min(maxAge, step - entry.from));
    if (age === entry.age) continue;
    entry.age = age;
    entry.part.classList.toggle("future", age < 0);
    entry.part.style.setProperty("--age", String(age));
  }
  for (const { part, at } of moving) {
    const [x, y] = at(step).split(",");
    part.style.transform = `translate(${x}px, ${y}px)`;
  }
  mark(step);
  const lead = step === 0 ? moving[0] : moving.find(({ at }) => at(step) !== at(step - 1));
  if (follows(stage)) steer(stage, () => lead && reveal(lead.part, lead.at(step).split(",").map(Number)));
}

/** @param {number} step */
function pauseAt(step) {
  clearInterval(timer);
  timer = undefined;
  play.textContent = "Play";
  show(step);
}

/**
 * Goes to a step that the reader asked for, so the view follows the plan again.
 * @param {number} step
 */
function jumpTo(step) {
  steered.clear();
  pauseAt(step);
}

/** Goes to the step in the address, and tells whether there is one. */
function followLink() {
  const linked = /^#step=(\d+)$/.exec(location.hash);
  if (linked) jumpTo(Number(linked[1]));
  return linked !== null;
}

function start() {
  steered.clear();
  show(slider.valueAsNumber === last ? 0 : slider.valueAsNumber);
  play.textContent = "Pause";
  timer = window.setInterval(() => {
    const step = slider.valueAsNumber + stride;
    (step < last ? show : pauseAt)(step);
  }, pace);
}

play.onclick = () => (timer === undefined ? start() : pauseAt(slider.valueAsNumber));
back.onclick = () => jumpTo(slider.valueAsNumber - 1);
next.onclick = () => jumpTo(slider.valueAsNumber + 1);
slider.oninput = () => jumpTo(slider.valueAsNumber);
list.onclick = (/** @type {Event} */ { target }) => target instanceof HTMLLIElement && jumpTo(captions.indexOf(target));
addEventListener("hashchange", followLink);
// A counter that grew would push the slider from under the pointer.
counter.parentElement?.style.setProperty("--digits", String(String(last).length));

if (!followLink()) {
  if (last === 0 || matchMedia("(prefers-reduced-motion: reduce)").matches) jumpTo(0);
  else start();
}
// Parts glide only after the browser has put them in their first places.
document.body.getBoundingClientRect();
moving.forEach(({ part }) => part.style.setProperty("--glide", `${Math.min(600, pace * 0.8)}ms`));
