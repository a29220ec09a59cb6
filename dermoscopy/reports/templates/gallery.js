const byId = (id) => document.getElementById(id);
const cards = [...document.querySelectorAll(".card")];
const score = (card) => Number(card.dataset.score ?? NaN);
const failedLast = (a, b) => isNaN(score(a)) - isNaN(score(b));
const names = new Intl.Collator(undefined, { numeric: true });
const orders = {
  high: (a, b) => failedLast(a, b) || score(b) - score(a),
  low: (a, b) => failedLast(a, b) || score(a) - score(b),
  id: (a, b) => names.compare(a.dataset.id, b.dataset.id),
};

function update() {
  const least = byId("least").value, most = byId("most").value;
  const shown = cards.filter((card) =>
    card.classList.contains(byId("show").value)
    && card.dataset.id.toLowerCase().includes(byId("name").value.toLowerCase())
    && (least === "" || score(card) >= Number(least))
    && (most === "" || score(card) <= Number(most)));
  byId("cards").replaceChildren(...shown.sort(orders[byId("sort").value]));
  const failed = cards.filter((card) => isNaN(score(card))).length;
  byId("count").textContent = `${shown.length} of ${cards.length} shown, ${failed} failed`;
}

document.querySelector(".controls").addEventListener("input", update);
byId("cards").addEventListener("click", (event) => {
  const card = event.target.closest(".card:not(.failed)");
  if (!card) return;
  byId("detail").replaceChildren(card.querySelector("template").content.cloneNode(true));
  byId("detail").querySelector("img").src = card.querySelector("img").src;
  document.querySelector("dialog").showModal();
});
update();
