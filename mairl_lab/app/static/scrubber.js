// The history slider. ipywidgets' own reports the moves that Python makes as the user's, which would pause the run.
function render({ model, el }) {
  el.innerHTML = `<label title="Go back and forth through the run">History <input type="range" min="0"></label>`;
  const input = el.querySelector("input");
  let held = false;
  const show = () => {
    input.disabled = model.get("last") === 0;
    input.max = model.get("last");
    if (!held) input.value = model.get("position");
  };
  model.on("change:last", show);
  model.on("change:position", show);
  show();
  input.addEventListener("pointerdown", () => (held = true));
  for (const name of ["pointerup", "pointercancel"]) input.addEventListener(name, () => (held = false));
  input.addEventListener("input", () => model.send({ position: Number(input.value) }));
}
