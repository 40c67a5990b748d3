// What a reader does and sees, for the browser tests. It runs after the page's own script.

const one = (selector) => document.querySelector(selector);
const every = (selector) => [...document.querySelectorAll(selector)];
const seen = (selector) => every(selector).filter((part) => part.getClientRects().length > 0);
const words = (selector) => seen(selector).map((part) => part.textContent.trim().replace(/\s+/g, " "));

function goTo(step) {
  one("#step").value = step;
  one("#step").dispatchEvent(new Event("input"));
  document.getAnimations().forEach((glide) => glide.finish());
}

/** Whether the middle of `part` is inside the stage. */
function isInView(part) {
  const [box, view] = [part, one(".stage")].map((it) => it.getBoundingClientRect());
  const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
  return x > view.left && x < view.right && y > view.top && y < view.bottom;
}

function report(index, probe) {
  parent.results[index] = probe();
}
