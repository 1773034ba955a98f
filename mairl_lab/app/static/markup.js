// HTML from Python, which has escaped every word in it. A click on [data-action] goes back there.
function render({ model, el }) {
  const show = () => {
    const { action, value } = el.contains(document.activeElement) ? document.activeElement.dataset : {};
    el.innerHTML = model.get("html");
    const same = [...el.querySelectorAll("[data-action]")].find((each) => each.dataset.action === action && each.dataset.value === value);
    same?.focus({ preventScroll: true });
  };
  model.on("change:html", show);
  show();
  if (model.get("announced")) el.setAttribute("role", "status");

  const use = (target) => {
    const { action, value } = target.closest("[data-action]")?.dataset ?? {};
    if (action === "copy") {
      // The clipboard API is refused on plain http, which is how a room is served.
      el.querySelector("input").select();
      if (document.execCommand("copy")) target.textContent = "Copied";
    } else if (action) {
      model.send({ action, value });
    }
  };
  // The network is redrawn in every round, so there a press may not last until the click.
  el.addEventListener("pointerdown", (event) => event.target.closest("svg [data-action]") && use(event.target));
  el.addEventListener("click", (event) => !event.target.closest("svg [data-action]") && use(event.target));
  el.addEventListener("keydown", (event) => {
    if (event.target.matches("svg [data-action]") && (event.key === "Enter" || event.key === " ")) {
      event.preventDefault();
      use(event.target);
    }
  });
}
