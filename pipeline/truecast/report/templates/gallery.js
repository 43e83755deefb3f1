const PAGE = 12;
const [search, order, grid, none, more] = ["search", "order", "cards", "none", "more"].map(byId);
const { dates, ids, numbers } = JSON.parse(byId("directory").textContent);
const cards = [...grid.children]; // of the first ids
const drawn = cards.length;
const PLAIN = { ø: "o", ł: "l", đ: "d", ı: "i" };
const fold = (text) =>
  text.toLowerCase().normalize("NFD").replace(/\p{M}/gu, "").replace(/[øłđı]/g, (c) => PLAIN[c]);
const folded = ids.map(fold);
const copyOf = (id) => byId(id).content.firstElementChild.cloneNode(true);
const spelled = (text) => Number(text).toLocaleString("en", { maximumFractionDigits: 20 });

// A card gets its table when it is first shown.
function cardOf(place) {
  const isDrawn = place < drawn;
  const card = (cards[place] ??= copyOf("undrawn"));
  if (!isDrawn) card.querySelector("h3").textContent = ids[place];
  if (numbers[place] && !card.querySelector("details")) {
    const [first, steps] = numbers[place];
    const details = card.appendChild(copyOf("table"));
    const table = details.querySelector("table");
    steps.split(";").forEach((step, k) => {
      const [median, mean, low, high] = step.split(" ").map(spelled);
      const row = table.insertRow();
      for (const text of [dates[first + k], median, mean, `${low} to ${high}`]) {
        row.insertCell().textContent = text;
      }
    });
    details.open = !isDrawn;
    if (isDrawn) showOnHover(card.querySelector("[data-periods]"), table);
  }
  card.hidden = false;
  return card;
}

// Shows the series whose id has every word of the search, an exact match first.
function show(most = PAGE) {
  const wanted = fold(search.value.trim());
  const words = wanted.split(/\s+/);
  const size = (place) => (place < drawn ? Number(cards[place].dataset[order.value]) : -1);
  const fit = (place) => (ids[place] === search.value) + (folded[place] === wanted);
  const found = [...ids.keys()]
    .filter((place) => words.every((word) => folded[place].includes(word)))
    .sort((a, b) => fit(b) - fit(a) || size(b) - size(a));
  grid.replaceChildren(...found.slice(0, most).map(cardOf));
  none.hidden = found.length > 0;
  more.hidden = found.length <= most;
  more.textContent = `Show more (${spelled(found.length - most)} left)`;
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
