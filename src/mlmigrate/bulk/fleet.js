const form = document.getElementById("filters");
const body = document.querySelector(".fleet tbody");
const rows = [...body.rows];
const toggles = [...document.querySelectorAll("[aria-pressed]")];

function pressed(kind) {
  return document.querySelector(`[data-${kind}][aria-pressed="true"]`)?.dataset[kind];
}

function filter() {
  const [verdict, cause] = [pressed("verdict"), pressed("cause")];
  const words = form.elements.words.value.toLowerCase();
  for (const row of rows) {
    row.hidden =
      (verdict !== undefined && row.dataset.verdict !== verdict) ||
      (cause !== undefined && !row.dataset.causes.split(" ").includes(cause)) ||
      !row.textContent.toLowerCase().includes(words);
  }
  const shown = rows.filter((row) => !row.hidden).length;
  document.getElementById("shown").value = `${shown} of ${rows.length} shown`;
}

function press(chosen) {
  const wasPressed = chosen?.ariaPressed === "true";
  for (const toggle of toggles) {
    toggle.ariaPressed = String(toggle === chosen && !wasPressed);
  }
  filter();
}

function sortBy(heading) {
  const isDescending = heading.ariaSort === "ascending";
  for (const other of heading.parentNode.cells) {
    other.ariaSort = null;
  }
  heading.ariaSort = isDescending ? "descending" : "ascending";
  const key = (row) => row.cells[heading.cellIndex].dataset.key;
  const order = (a, b) => key(a).localeCompare(key(b), "en", { numeric: true });
  body.append(...[...rows].sort((a, b) => (isDescending ? order(b, a) : order(a, b))));
}

for (const toggle of toggles) {
  toggle.addEventListener("click", () => {
    press(toggle);
    // A long list of causes would keep the rows that it picks out of sight.
    if (form.getBoundingClientRect().top > innerHeight / 2) {
      form.scrollIntoView({ block: "center" });
    }
  });
}
for (const heading of document.querySelectorAll(".fleet th")) {
  heading.addEventListener("click", () => sortBy(heading));
}
form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("reset", (event) => {
  event.preventDefault();
  form.elements.words.value = "";
  press(null);
});
filter();
