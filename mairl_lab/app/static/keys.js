// Keys and clicks that belong to the whole lab, so that each does what the screen says and no more.
const TYPED_IN = "input[type=text], input[type=number]";

function watchKeys(model, el, signal) {
  const inLab = (target) => el.closest(".ml-lab")?.contains(target);
  const listen = (name, handle) => document.addEventListener(name, handle, { signal, capture: true });

  listen("keydown", (event) => {
    if (!inLab(event.target) && event.target !== document.body) return;
    if (event.key === "Escape") model.send({ event: "escape" });
    // While recording, Space is taken.
    if (event.key === "Enter" && event.target.matches("input[type=checkbox]")) event.target.click();
    const key = (event.ctrlKey || event.metaKey) && { z: event.shiftKey ? "redo" : "undo", y: "redo" }[event.key.toLowerCase()];
    if (!key || event.target.matches(TYPED_IN)) return;
    event.preventDefault();
    model.send({ event: key });
  });

  // These buttons become something else when pressed, or give their place to another. A double click is one press.
  listen("click", (event) => {
    const once = event.target.closest?.(".ml-primary, .ml-once, button[data-action]:not(.ml-repeats)");
    if (event.detail > 1 && once && inLab(once)) event.stopPropagation();
  });

  // On a phone Learn floats over the page, and the maps are further down.
  listen("click", (event) => {
    const floats = event.target.matches?.(".ml-learn") && getComputedStyle(event.target).position === "fixed";
    const lab = el.closest(".ml-lab");
    if (floats && inLab(event.target) && lab.querySelector(".ml-demos li")) lab.querySelector(".ml-status").scrollIntoView({ behavior: "smooth" });
  });

  // Left with the focus, a menu that opens things would open the next one at the next arrow key.
  listen("change", (event) => {
    if (inLab(event.target) && event.target.closest(".ml-opens")) el.closest(".ml-lab").focus({ preventScroll: true });
  });
}
