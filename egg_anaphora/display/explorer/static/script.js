// The address holds the state: controls and links change it, and the server draws the page for it.
// Changes wait their turn, so that each acts on the page that the one before it has left.

const PAUSE = 600; // ms without a change, after which it is worth keeping the server busy
const waiting = []; // each has `apply`, and `field` if it is an edit of one
let isBusy = false;
let editedField = null; // further edits of it are one step in the history
let timer, testing; // of the request for what the server has yet to work out

async function enqueue(change) {
  clearTimeout(timer);
  testing?.abort();
  waiting.push(change);
  if (!change.isQuiet) document.documentElement.ariaBusy = "true";
  if (isBusy) return;
  isBusy = true;
  let isOnline = true;
  while (waiting.length) {
    const { apply, field, place } = waiting.shift();
    const isOvertaken = field && waiting[0]?.field === field;
    if (apply?.() !== false && !isOvertaken) isOnline = await load(place);
  }
  isBusy = false;
  document.documentElement.ariaBusy = "false";
  if (isOnline) askForTheRest();
}

// It may take seconds, so it stands outside the queue, and any change goes ahead of it.
function askForTheRest() {
  if (!document.querySelector("[data-pending]")) return;
  timer = setTimeout(async () => {
    const { signal } = (testing = new AbortController());
    await fetch(location.href, { headers: { Wait: "yes" }, signal }).catch(() => null);
    if (!signal.aborted) enqueue({ isQuiet: true });
  }, PAUSE);
}

async function load(place) {
  const address = location.href;
  const fresh = await fetch(address)
    .then((response) => response.text())
    .then((text) => new DOMParser().parseFromString(text, "text/html"))
    .catch(() => null);
  const isAnswer = Boolean(fresh?.querySelector("main"));
  if (!isAnswer) document.getElementById("offline").hidden = false;
  else if (address === location.href) show(fresh, place); // or else Back was pressed meanwhile
  return isAnswer;
}

// `place` is where the reader was on this page before, if Back or Forward has led to it.
function show(fresh, place) {
  const isNewView = document.querySelector("main").id !== fresh.querySelector("main").id;
  const wanted = new Map([...fresh.querySelectorAll("[name]")].map((one) => [one.name, one.value]));
  const held = [...document.body.querySelectorAll("[name]")].filter(isEditPending);
  const edits = new Map(held.map((control) => [control.name, control.value]));
  const [wasSelected, focus] = [selected()?.href, place ? place.focus : focused()];
  morph(document.body, fresh.body);
  for (const control of document.body.querySelectorAll("[name]")) {
    const value = edits.get(control.name) ?? wanted.get(control.name);
    if (control.value !== value) control.value = value;
  }
  const control = focus && (document.querySelectorAll(focus.selector)[focus.index] ?? selected());
  control?.focus({ preventScroll: true });
  if (place || isNewView) scrollTo(0, place?.scroll ?? 0);
  const hasMoved = isNewView ? selected()?.hasAttribute("data-reveal") : selected()?.href !== wasSelected;
  if (hasMoved && !place && !document.activeElement.name) selected()?.scrollIntoView({ block: "nearest" });
}

function selected() {
  return document.querySelector("main [aria-current]");
}

// How to find the control in focus again, wherever a new page has put it.
function focused() {
  const control = document.activeElement;
  if (control === selected()) return { selector: "main [aria-current]", index: 0 };
  const name = ["name", "id", "aria-keyshortcuts", "href"].find((one) => control.hasAttribute(one));
  if (!name) return null;
  const selector = `[${name}="${CSS.escape(control.getAttribute(name))}"]`;
  return { selector, index: [...document.querySelectorAll(selector)].indexOf(control) };
}

function isEditPending(control) {
  return waiting.some(({ field }) => field === control.name);
}

// Make one node like another in place, which keeps the focus, the caret and the scrolling.
function morph(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (!old.tagName || old.tagName !== fresh.tagName || old.id !== fresh.id) {
    return old.replaceWith(fresh);
  }
  if (old.open) fresh.open = true;
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) old.setAttribute(name, value);
  const [olds, freshes] = [[...old.childNodes], [...fresh.childNodes]];
  freshes.forEach((node, at) => (olds[at] ? morph(olds[at], node) : old.append(node)));
  olds.slice(freshes.length).forEach((node) => node.remove());
}

function go(address, field = null) {
  const isSameStep = (field && field === editedField) || new URL(address, location).href === location.href;
  history.replaceState({ scroll: scrollY, focus: focused() }, "");
  history[isSameStep ? "replaceState" : "pushState"](null, "", address);
  editedField = field;
}

function withShortcut(key) {
  return document.querySelector(`[aria-keyshortcuts="${CSS.escape(key)}"]`);
}

// A key's control is looked up when its turn comes, since the page may have changed by then.
function press(key) {
  const control = withShortcut(key);
  if (control?.href) return go(control.href);
  if (control) enter(control);
  return false;
}

function enter(field) {
  field.focus();
  field.setSelectionRange?.(field.value.length, field.value.length);
}

document.addEventListener("input", ({ target }) => {
  const { name, dataset } = target;
  if ("addresses" in dataset) return enqueue({ apply: go.bind(null, target.value), field: name });
  const value = dataset.values?.split(" ")[target.value] ?? target.value;
  const isGradual = !target.matches("select");
  function apply() {
    const query = new URLSearchParams(location.search);
    const starts = "afresh" in dataset ? dataset.afresh || document.body.dataset.edits : "";
    const dropped = starts.match(/\S+/g) ?? [];
    for (const key of [...query.keys()]) {
      if (dropped.some((start) => key.startsWith(start))) query.delete(key);
    }
    query.set(name, value);
    go(`?${query}`, isGradual ? name : null);
  }
  enqueue({ apply, field: name });
});

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='?']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const { href, ariaKeyShortcuts: key } = link;
  enqueue({ apply: () => (key ? press(key) : go(href)) });
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") return event.target.blur();
  const isTyping = event.target.matches("select, textarea, input:not([type=range])");
  const isChord = event.metaKey || (event.ctrlKey && !event.altKey); // AltGr is Ctrl with Alt
  if (isTyping || isChord || !/^\S$/.test(event.key) || (event.altKey && /\w/.test(event.key))) return;
  const control = withShortcut(event.key);
  if (!control && !isBusy) return;
  event.preventDefault();
  if (control?.name) enter(control); // at once, or what is typed next would count as keys
  else enqueue({ apply: () => press(event.key) });
});

document.addEventListener("focusout", () => (editedField = null));
addEventListener("popstate", ({ state }) => {
  waiting.length = 0;
  editedField = null;
  enqueue({ place: state });
});
askForTheRest();
