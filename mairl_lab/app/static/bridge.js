// What only the page can do: downloads, autosave, links, acknowledging frames, tooltips, and noticing a lost kernel.
const SLOT = "mairl-lab:autosave:";
const OWN_SLOT = "mairl-lab:released";
const MOST_SLOTS = 20;
const DAY_MS = 24 * 3600e3;
const PING_EVERY_MS = 2000;
const LOST_AFTER_MS = 10000;
// Pings count as use, so they stop when the user does. Otherwise a server could never cull an idle page.
const PING_FOR_MS = 120e3;

function download(name, data) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([data]));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60e3);
}

// Each page writes to a slot of its own, so two tabs cannot overwrite each other. A page that is reloaded
// hands its slot on through sessionStorage. A copied tab finds none there, since the first still holds it.
class Autosaves {
  constructor(signal) {
    this.slot = this.attempt(() => sessionStorage.getItem(OWN_SLOT));
    this.hold();
    const release = () => this.slot && this.attempt(() => sessionStorage.setItem(OWN_SLOT, this.slot));
    addEventListener("pagehide", release, { signal });
    addEventListener("pageshow", () => this.hold(), { signal });
  }

  // A browser may refuse storage altogether.
  attempt(use) {
    try {
      return use();
    } catch {
      return null;
    }
  }

  hold() {
    this.attempt(() => sessionStorage.removeItem(OWN_SLOT));
  }

  read(slot) {
    return this.attempt(() => JSON.parse(localStorage.getItem(slot)));
  }

  all() {
    const slots = this.attempt(() => Object.keys(localStorage).filter((key) => key.startsWith(SLOT))) ?? [];
    return slots.map((slot) => ({ slot, ...this.read(slot) })).filter((each) => each.text).sort((a, b) => b.time - a.time);
  }

  earlier() {
    const when = (time) => new Date(time).toLocaleString([], { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" });
    const others = this.all().filter((each) => each.slot !== this.slot && each.edited);
    return others.map((each) => [`${each.name.slice(0, 24)}, ${when(each.time)}`, each.slot]);
  }

  // Opening something else leaves edited work behind in its slot.
  write(work) {
    const before = this.read(this.slot);
    if (work.text === (before?.text ?? this.restored)) return (this.opened = work.opened), true;
    if (!this.slot || (before?.edited && this.opened !== work.opened)) this.slot = SLOT + Date.now() + Math.random();
    this.opened = work.opened;
    const others = this.all().filter((each) => each.slot !== this.slot).sort((a, b) => b.edited - a.edited);
    others.splice(MOST_SLOTS - 1).forEach((each) => localStorage.removeItem(each.slot));
    const store = () => this.attempt(() => (localStorage.setItem(this.slot, JSON.stringify({ ...work, time: Date.now() })), true));
    const spare = others.filter((each) => !each.edited || Date.now() - each.time > 7 * DAY_MS);
    while (!store()) {
      if (!spare.length) return false;
      localStorage.removeItem(spare.pop().slot);
    }
    return true;
  }
}

// Voilà gives up its kernel as soon as a page begins to unload, and timers may still fire after that.
function sendFromTimer(model, event) {
  try {
    model.send({ event });
  } catch (error) {
    if (error.message !== "Cannot send") throw error;
  }
}

function watchConnection(model, el, signal) {
  el.innerHTML = `<div class="ml-lost" role="alert" hidden>The lab is not answering: its connection may be lost.
    Reload the page to carry on from the autosave. <button type="button">Download my work</button></div>`;
  const notice = el.firstChild;
  notice.lastChild.addEventListener("click", () => download("scenario.json", model.get("work").text));
  let used = Date.now();
  let unanswered = 0;
  for (const name of ["pointerdown", "keydown"]) addEventListener(name, () => (used = Date.now()), { signal, capture: true });
  const timer = setInterval(() => {
    if (document.hidden || (Date.now() - used > PING_FOR_MS && !unanswered)) return;
    notice.hidden = unanswered++ * PING_EVERY_MS < LOST_AFTER_MS;
    notice.lastChild.hidden = !model.get("work").text;
    sendFromTimer(model, "ping");
  }, PING_EVERY_MS);
  signal.addEventListener("abort", () => clearInterval(timer));
  model.on("msg:custom", () => {
    unanswered = 0;
    notice.hidden = true;
  });
}

// ipywidgets shows no tooltip on a menu or a field, and only its label on a checkbox.
function explain(target, tips) {
  const control = target.closest(".widget-inline-hbox");
  const tip = tips[control?.querySelector(".widget-label-basic, .widget-label:not([style*=none])")?.textContent];
  for (const part of tip ? control.querySelectorAll("label, span, input, select") : []) part.title = tip;
}

function render({ model, el, signal }) {
  const saves = new Autosaves(signal);
  watchConnection(model, el, signal);

  model.on("change:frame", () => {
    const acknowledge = () => sendFromTimer(model, "painted");
    if (document.hidden) acknowledge();
    else requestAnimationFrame(() => setTimeout(acknowledge));
  });
  let full = false;
  model.on("change:work", () => {
    const [slot, wasFull] = [saves.slot, full];
    full = !saves.write(model.get("work"));
    if (full && !wasFull) model.send({ event: "autosave failed" });
    if (slot !== saves.slot) model.send({ event: "earlier", earlier: saves.earlier() });
  });
  model.on("msg:custom", (message, buffers) => {
    if (message.download) download(message.download, buffers[0]);
    if (message.restore) model.send({ event: "restore", text: saves.read(message.restore)?.text ?? "" });
  });

  addEventListener("hashchange", () => {
    const link = takeLink();
    if (link) model.send({ event: "link", link });
  }, { signal });

  const link = takeLink();
  const last = link || !model.get("restores") ? null : (saves.read(saves.slot) ?? saves.all()[0]);
  if (!last) saves.slot = null;
  saves.restored = last?.text;
  model.send({ event: "ready", address: pageAddress(), link, text: last?.text ?? "", edited: last?.edited ?? false, earlier: saves.earlier() });

  const enter = (event) => {
    const lab = el.closest(".ml-lab");
    if (!lab?.contains(event.target)) return;
    // JupyterLab would take the keys for its own commands. Those match whatever has the focus, so that is marked.
    if (event.type === "focusin") event.target.setAttribute("data-lm-suppress-shortcuts", "true");
    lab.setAttribute("tabindex", "-1");
    explain(event.target, model.get("tips"));
  };
  for (const name of ["pointerover", "focusin"]) document.addEventListener(name, enter, { signal });
  document.addEventListener("keydown", (event) => {
    const inLab = el.closest(".ml-lab")?.contains(event.target) || event.target === document.body;
    const key = (event.ctrlKey || event.metaKey) && { z: event.shiftKey ? "redo" : "undo", y: "redo" }[event.key.toLowerCase()];
    if (inLab && event.key === "Escape") model.send({ event: "escape" });
    if (!inLab || !key || event.target.matches("input[type=text], input[type=number]")) return;
    event.preventDefault();
    model.send({ event: key });
  }, { signal });
}

export default { render };
