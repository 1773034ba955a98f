// The Open button. Files go in pieces, since a message over the server's limit would drop the connection.
const PIECE_BYTES = 1e6;

function render({ model, el }) {
  el.innerHTML = `<button type="button" class="jupyter-button">Open</button><input type="file" multiple hidden>`;
  const [button, input] = el.children;
  button.title = "Open a scenario, demos as CSV or .xlsx, a map or a lesson. Choose several scenarios to merge their demos.";
  input.accept = model.get("accept");
  button.addEventListener("click", () => input.click());
  input.addEventListener("change", async () => {
    const files = [...input.files];
    if (files.reduce((bytes, file) => bytes + file.size, 0) > model.get("limit")) {
      model.send({ event: "too large" });
    } else if (files.length) {
      model.send({ event: "begin" });
      for (const [number, file] of files.entries()) {
        for (let first = 0; first === 0 || first < file.size; first += PIECE_BYTES) {
          model.send({ event: "piece", number, name: file.name }, undefined, [await file.slice(first, first + PIECE_BYTES).arrayBuffer()]);
        }
      }
      model.send({ event: "end" });
    }
    input.value = "";
  });
}
