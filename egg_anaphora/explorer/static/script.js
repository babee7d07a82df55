// The address holds the state: controls and links change it, and the server draws the page for it.

const PAUSE = 600; // ms without a change, after which it is worth keeping the server busy
let isBusy = false;
let timer;

async function refresh(wait = false) {
  clearTimeout(timer);
  if (isBusy) return; // the request under way will see that the address has moved on
  isBusy = true;
  document.documentElement.ariaBusy = "true";
  const address = location.href;
  const fresh = await download(address, wait);
  isBusy = false;
  if (address !== location.href) return refresh();
  if (fresh) show(fresh);
  else document.getElementById("offline").hidden = false;
  document.documentElement.ariaBusy = "false";
  if (fresh) askForTheRest();
}

async function download(address, wait) {
  try {
    const response = await fetch(address, { headers: wait ? { Wait: "yes" } : {} });
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
    return fresh.querySelector("main") && fresh;
  } catch {
    return null;
  }
}

function askForTheRest() {
  if (document.querySelector("[data-pending]")) timer = setTimeout(refresh, PAUSE, true);
}

function show(fresh) {
  const isNewView = document.querySelector("main").id !== fresh.querySelector("main").id;
  const wanted = new Map([...fresh.querySelectorAll("[name]")].map((one) => [one.name, one.value]));
  morph(document.body, fresh.body);
  for (const control of document.body.querySelectorAll("[name]")) {
    if (control.value !== wanted.get(control.name)) control.value = wanted.get(control.name);
  }
  if (isNewView) scrollTo(0, 0);
}

// Make one node like another in place, which keeps the focus, the caret and the scrolling.
function morph(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (!old.tagName || old.tagName !== fresh.tagName || old.id !== fresh.id) {
    return old.replaceWith(fresh);
  }
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) old.setAttribute(name, value);
  const [olds, freshes] = [[...old.childNodes], [...fresh.childNodes]];
  freshes.forEach((node, at) => (olds[at] ? morph(olds[at], node) : old.append(node)));
  olds.slice(freshes.length).forEach((node) => node.remove());
}

function changed(source, changes) {
  const query = new URLSearchParams(location.search);
  if ("afresh" in source.dataset) {
    for (const name of [...query.keys()]) if (/^(signal$|heard\.)/.test(name)) query.delete(name);
  }
  for (const [name, value] of new URLSearchParams(changes)) query.set(name, value);
  return `?${query}`;
}

document.addEventListener("input", ({ target }) => {
  const value = target.dataset.values?.split(" ")[target.value] ?? target.value;
  history.replaceState(null, "", changed(target, { [target.name]: value }));
  refresh();
});

document.addEventListener("click", (event) => {
  const link = event.target.closest("[data-changes]");
  const button = event.target.closest("[data-step]");
  if (button) {
    const slider = document.querySelector("[type=range]");
    slider.stepUp(Number(button.dataset.step));
    slider.dispatchEvent(new Event("input", { bubbles: true }));
  } else if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    history.pushState(null, "", changed(link, link.dataset.changes));
    refresh();
  }
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") return event.target.blur();
  const isTyping = event.target.matches("select, input:not([type=range])");
  const isChord = event.metaKey || (event.ctrlKey && !event.altKey); // AltGr is Ctrl with Alt
  const target = document.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key)}"]`);
  if (!target || isTyping || isChord || (event.altKey && /\w/.test(event.key))) return;
  event.preventDefault();
  if (target.matches("a, button")) return target.click();
  target.focus();
  target.setSelectionRange?.(target.value.length, target.value.length);
});

addEventListener("popstate", () => refresh());
askForTheRest();
