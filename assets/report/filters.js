// @ts-check
// Filters the trials. It only reads text and hides elements: it never writes markup.

/** @type {HTMLElement[]} */
const trials = [...document.querySelectorAll("details")];
const form = document.querySelector("form");
const search = document.querySelector("input");
const count = document.querySelector("output");
/** The trials behind the figure that was clicked. @type {Set<string> | null} */
let picked = null;

/** @param {string} field @returns {HTMLSelectElement} */
function menu(field) {
  const select = document.createElement("select");
  select.name = field;
  select.ariaLabel = field;
  const values = [...new Set(trials.map((trial) => trial.dataset[field] ?? ""))].sort();
  select.append(new Option(`Any ${field}`, ""), ...values.map((value) => new Option(value, value)));
  return select;
}

const menus = ["style", "model", "defense", "verdict"].map(menu);

/** @returns {void} */
function filter() {
  const words = search?.value.toLowerCase() ?? "";
  for (const trial of trials) {
    const inMenus = menus.every((select) => !select.value || trial.dataset[select.name] === select.value);
    const inFigure = picked?.has(trial.dataset.slot ?? "") ?? true;
    trial.hidden = !(inMenus && inFigure && (!words || trial.textContent?.toLowerCase().includes(words)));
  }
  if (count) count.value = `${trials.filter((trial) => !trial.hidden).length} of ${trials.length}`;
}

/** @param {Event} event @returns {void} */
function drillDown(event) {
  if (event instanceof KeyboardEvent && event.key !== "Enter") return;
  const slots = event.target instanceof Element && event.target.closest("[data-slots]")?.getAttribute("data-slots");
  if (!slots) return;
  form?.reset();
  picked = new Set(slots.split(" "));
  filter();
  document.getElementById("trials")?.scrollIntoView();
}

search?.after(...menus);
form?.addEventListener("input", filter);
form?.addEventListener("submit", (event) => event.preventDefault());
form?.addEventListener("reset", () => {
  picked = null;
  // The fields are cleared after this event.
  setTimeout(filter);
});
document.addEventListener("click", drillDown);
document.addEventListener("keydown", drillDown);
filter();
