const byId = (id) => document.getElementById(id);

// The rows of the table are the last periods of the chart.
function showOnHover(figure, table) {
  const tip = figure.appendChild(document.createElement("output"));
  const chart = figure.querySelector("svg");
  figure.onpointerleave = () => (tip.textContent = "");
  figure.onpointermove = figure.onpointerdown = (event) => {
    const [box, style] = [chart.getBoundingClientRect(), getComputedStyle(chart)];
    const left = box.left + parseFloat(style.paddingLeft);
    const share = (event.clientX - left) / (box.right - parseFloat(style.paddingRight) - left);
    const back = Math.max(Math.round((1 - share) * (figure.dataset.periods - 1)), 0);
    const row = back < table.rows.length - 1 ? table.rows[table.rows.length - 1 - back] : null;
    const [date, median, mean, interval] = [...(row?.cells ?? [])].map((cell) => cell.textContent);
    tip.textContent = row ? `${date}\nmedian ${median}, mean ${mean}\n80%: ${interval}` : "";
  };
}
for (const figure of document.querySelectorAll("[data-table]")) {
  showOnHover(figure, byId(figure.dataset.table));
}

// On a phone, each cell of a wide table stands under its heading.
for (const table of document.querySelectorAll(".scroll table:not(.dated)")) {
  const [headings, ...rows] = table.rows;
  table.classList.toggle("stacked", headings.cells.length > 3);
  for (const row of rows) {
    for (const cell of row.querySelectorAll("td:not([colspan])")) {
      cell.dataset.heading = headings.cells[cell.cellIndex].textContent;
    }
  }
}

for (const button of document.querySelectorAll("[data-reveal]")) {
  button.onclick = () => {
    const rows = [...document.querySelectorAll(`[data-part="${button.dataset.reveal}"][hidden]`)];
    for (const row of rows.slice(0, 100)) row.hidden = false;
    button.closest("tr").hidden = rows.length <= 100;
  };
}
