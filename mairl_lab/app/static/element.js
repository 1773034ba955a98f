// The end of every widget's script, after its own `render`.

// On a slow page anywidget gives a model two seconds to load, and after that drops all that Python sends it.
// Such a model is connected to ipywidgets' own handler instead, and asks for what it has missed.
async function keepListening(model) {
  const whole = await model.widget_manager.get_model(model.get("own_id"));
  try {
    await whole._handle_comm_msg({ content: { data: {} } });
  } catch {
    if (whole.reconnected) return;
    whole.reconnected = true;
    const plainWidget = Object.getPrototypeOf(Object.getPrototypeOf(whole));
    whole.comm.on_msg(plainWidget._handle_comm_msg.bind(whole));
    whole.comm.send({ method: "request_state" }, whole.callbacks());
  }
}

export default {
  async render(view) {
    await keepListening(view.model);
    if (!view.signal.aborted) render(view);
  },
};
