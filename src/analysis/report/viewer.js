// @ts-check
// Zooms and scrolls the picture inside its stage.

/**
 * Makes `svg` zoomable. A scale is the pixels to one unit of its `viewBox`.
 * @param {SVGSVGElement} svg
 */
function zoomable(svg) {
  const READABLE_PIXELS = 11;
  const frame = svg.viewBox.baseVal;
  const [out, closer, fit] = all(".zoom button", HTMLButtonElement);
  const placePinned = pinning(svg);

  /** @param {SVGGraphicsElement} part */
  const pixelsToUnit = (part) => {
    const matrix = part.getScreenCTM();
    return matrix ? Math.hypot(matrix.c, matrix.d) : 0;
  };
  const unit = pixelsToUnit(svg);
  const texts = all(".stage text", SVGTextElement)
    .map((text) => (parseFloat(getComputedStyle(text).fontSize) * pixelsToUnit(text)) / unit)
    .filter((size) => size > 0);
  const minScale = Number(svg.dataset.minScale ?? 0);
  const readable = texts.reduce((least, size) => Math.max(least, READABLE_PIXELS / size), minScale);

  /** The largest scale that needs no scrolling. */
  const fitting = () => {
    const tallest = parseFloat(getComputedStyle(stage).maxHeight);
    return Math.min((stage.offsetWidth - 1) / frame.width, (tallest - 1) / frame.height);
  };
  // A small picture is not blown up until its text shouts.
  const modest = Math.min(520 / frame.height, texts.length ? 1.6 * readable : Infinity);
  const opening = () => Math.max(readable, Math.min(fitting(), modest));
  // A chart is legible as it opens, and a much closer view would hold less than one of its bars.
  const closest = () => (svg.querySelector("[data-pinned]") ? 2.5 : 8) * opening();
  let wanted = opening;
  let scale = opening();
  let shrink = 1;
  const pin = () => placePinned(scale, shrink);

  /** Applies the wanted scale, and keeps the middle of the view where it is. */
  function resize() {
    const [before, view] = [svg.getBoundingClientRect(), stage.getBoundingClientRect()];
    const across = (view.left + stage.clientWidth / 2 - before.left) / before.width;
    const down = (view.top + stage.clientHeight / 2 - before.top) / before.height;
    // Browsers cannot lay out much more than some millions of pixels.
    const limit = Math.min(4e6 / Math.max(frame.width, frame.height), Math.max(16 * minScale, closest()));
    const least = Math.min(fitting(), opening());
    scale = Math.min(limit, Math.max(least, wanted()));
    shrink = Math.min(1, opening() / scale);
    svg.style.width = `${frame.width * scale}px`;
    svg.style.height = `${frame.height * scale}px`;
    pin();
    const after = svg.getBoundingClientRect();
    stage.scrollBy(
      after.left + across * after.width - view.left - stage.clientWidth / 2,
      after.top + down * after.height - stage.getBoundingClientRect().top - stage.clientHeight / 2,
    );
    stage.classList.toggle("overflowing", scale > fitting());
    out.disabled = fit.disabled = scale <= least;
    closer.disabled = scale >= limit;
    pin();
  }

  /** @param {number} next */
  function zoomTo(next) {
    wanted = () => next;
    steer(stage, resize);
  }

  out.onclick = () => zoomTo(scale / 1.6);
  closer.onclick = () => zoomTo(scale * 1.6);
  fit.onclick = () => zoomTo(0);
  stage.onscroll = pin;
  svg.onpointermove = (event) => {
    if (event.pointerType === "mouse" && event.buttons === 1) stage.scrollBy(-event.movementX, -event.movementY);
  };
  addEventListener("resize", () => steer(stage, resize));
  all(".zoom", HTMLDivElement)[0].hidden = false;
  fitScreen();
  svg.style.maxHeight = "none";
  resize();
  stage.scrollTo(0, 0);
  pin();
}

/**
 * Scrolls the stage to where `part` will be once it has glided to `place`, unless that is in view.
 * @param {SVGGraphicsElement} part
 * @param {number[]} place
 */
function reveal(part, [x, y]) {
  const matrix = part.parentNode instanceof SVGGraphicsElement && part.parentNode.getScreenCTM();
  if (!matrix || !stage.classList.contains("overflowing")) return;
  const [box, view] = [part.getBBox(), stage.getBoundingClientRect()];
  const from = new DOMPoint(x + box.x, y + box.y).matrixTransform(matrix);
  const to = new DOMPoint(x + box.x + box.width, y + box.y + box.height).matrixTransform(matrix);
  /** @type {(low: number, high: number, length: number) => number} */
  const shift = (low, high, length) => {
    const isWellInside = low > 0.2 * length && high < 0.8 * length;
    return isWellInside || high - low > 0.6 * length ? 0 : (low + high - length) / 2;
  };
  stage.scrollBy(
    shift(from.x - view.left, to.x - view.left, stage.clientWidth),
    shift(from.y - view.top, to.y - view.top, stage.clientHeight),
  );
  // The browser's own event comes a frame later, which would make pinned parts flicker.
  stage.dispatchEvent(new Event("scroll"));
}

if (picture?.viewBox.baseVal?.width && picture.viewBox.baseVal.height) zoomable(picture);
