// Keys, drafts and the lease. Every page works without this file.
"use strict";

const TYPED_IN = "textarea, select, input:not([type=radio], [type=checkbox]), [contenteditable]";
const help = document.querySelector("#keys");
const decision = document.querySelector("#decision");

function press(control) {
  if (control.matches("textarea")) return control.focus();
  control.click();
  if (control.matches("[type=radio]")) decision.elements.reason.focus();
  if (control.matches("summary") && control.parentNode.open) control.parentNode.querySelector("input").focus();
}

function onKey(event) {
  if (event.isComposing) return;
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    const form = event.target.form ?? decision;
    if (form && !event.repeat) {
      event.preventDefault();
      form.requestSubmit();
    }
    return;
  }
  if (event.target.matches(TYPED_IN)) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  if (help?.open || localStorage.getItem("keys") === "off") return;
  const control = document.querySelector(`[data-key="${CSS.escape(event.key)}"]`);
  if (control) {
    event.preventDefault();
    press(control);
  }
}

function offerHelp() {
  const opener = document.querySelector("#show-keys");
  const enabled = help.querySelector("input");
  opener.hidden = false;
  opener.addEventListener("click", () => help.showModal());
  enabled.checked = localStorage.getItem("keys") !== "off";
  enabled.addEventListener("change", () => localStorage.setItem("keys", enabled.checked ? "on" : "off"));
}

// Looking at another copy loads a new page, which must not cost the moderator their words.
function keepDraft(names) {
  const place = decision.getAttribute("action");
  const draft = JSON.parse(sessionStorage.getItem("draft"));
  if (draft?.place === place && !decision.elements.reason.value) {
    for (const name of names) decision.elements[name].value = draft[name];
    if (draft.claim) decision.querySelector("details").open = true;
  }
  decision.addEventListener("input", () => {
    const values = Object.fromEntries(names.map((name) => [name, decision.elements[name].value]));
    sessionStorage.setItem("draft", JSON.stringify({ place, ...values }));
  });
}

async function renewLease() {
  const body = new URLSearchParams({ csrf: decision.elements.csrf.value });
  // A failed call says nothing about the lease, and the next one may get through.
  const reply = await fetch(decision.dataset.renew, { method: "POST", body, redirect: "manual" }).catch(() => null);
  if (reply && reply.status < 500) document.querySelector("#lease-lost").hidden = reply.ok;
}

// A second press would be answered with "already decided", in place of the next case.
function submitOnce(event) {
  const form = event.target;
  if (form.method !== "post") return;
  if (form.dataset.sent) return event.preventDefault();
  form.dataset.sent = "yes";
  setTimeout(() => delete form.dataset.sent, 3000);
}

document.addEventListener("keydown", onKey);
document.addEventListener("submit", submitOnce);
document.querySelector("#log-out")?.addEventListener("submit", () => sessionStorage.clear());
if (help) offerHelp();
if (decision) {
  keepDraft(["action", "reason", "claim", "rating"]);
  setInterval(renewLease, 1000 * decision.dataset.renewSeconds);
  document.addEventListener("visibilitychange", () => document.hidden || renewLease());
}
