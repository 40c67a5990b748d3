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

const boxOf = (part) => part.getBoundingClientRect();
const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
const wait = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));

/** The contrast of `part`'s text with what lies behind it, as WCAG defines it. */
function contrast(part) {
  const pen = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const paint = (colours) => {
    for (const colour of colours) {
      pen.fillStyle = colour;
      pen.fillRect(0, 0, 1, 1);
    }
    const linear = (light) => (light <= 0.04045 ? light / 12.92 : ((light + 0.055) / 1.055) ** 2.4);
    const [red, green, blue] = [...pen.getImageData(0, 0, 1, 1).data].map((byte) => linear(byte / 255));
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  };
  const ground = [];
  for (let it = part; it; it = it.parentElement) ground.unshift(getComputedStyle(it).backgroundColor);
  const isDrawn = part instanceof SVGElement;
  const shapes = isDrawn ? seen(".stage circle, .gift, .door rect").filter((it) => overlap(boxOf(it), boxOf(part))) : [];
  const shape = shapes.findLast((it) => it.parentNode === part.parentNode || it.matches(".gift"));
  const behind = paint([...ground, ...(shape ? [getComputedStyle(shape).fill] : [])]);
  pen.globalAlpha = getComputedStyle(part).opacity;
  const ink = paint([getComputedStyle(part)[isDrawn ? "fill" : "color"]]);
  return Math.max(ink / behind, behind / ink);
}

function report(index, probe) {
  parent.results[index] = probe();
}
