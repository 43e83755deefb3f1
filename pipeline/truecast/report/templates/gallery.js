const PAGE = 12;
const [search, order, grid, none, more] = ["search", "order", "cards", "none", "more"].map(
  (id) => document.getElementById(id),
);
const cards = [...grid.children];
const idOf = (card) => card.querySelector("h3").textContent.toLowerCase();

// Shows the cards whose id has every word of the search, an exact match first.
function show(most = PAGE) {
  const wanted = search.value.trim().toLowerCase();
  const found = cards
    .filter((card) => wanted.split(/\s+/).every((word) => idOf(card).includes(word)))
    .sort((a, b) => b.dataset[order.value] - a.dataset[order.value])
    .sort((a, b) => (idOf(b) === wanted) - (idOf(a) === wanted));
  for (const card of found) card.hidden = false;
  grid.replaceChildren(...found.slice(0, most));
  none.hidden = found.length > 0;
  more.hidden = found.length <= most;
  more.textContent = `Show more (${found.length - most} left)`;
}

search.oninput = order.onchange = () => show();
more.onclick = () => show(grid.children.length + 4 * PAGE);
for (const link of document.querySelectorAll("[data-find]")) {
  link.onclick = () => {
    search.value = link.dataset.find;
    show();
  };
}
show();
