// One entrant's own view.
async function copy(command, button) {
  try {
    await navigator.clipboard.writeText(command.textContent);
    button.textContent = "Copied";
  } catch {
    // A page served over plain HTTP has no clipboard, so the reader's own keys must do it.
    getSelection().selectAllChildren(command);
    button.textContent = "Selected";
  }
}

function faultCard(fault, who) {
  const card = byId("fault").content.firstElementChild.cloneNode(true);
  const part = (selector) => card.querySelector(selector);
  part("h3").textContent = `${fault.count} forfeit${fault.count === 1 ? "" : "s"}: ${fault.kind}`;
  const subject = fault.game ? `In game ${fault.game}, it` : "It";
  part(".message").textContent = `${subject} ${fault.message}.`;
  const game = games.find((each) => each.id === fault.game);
  if (game) Object.assign(part("a"), { href: gameAddress(who, game), text: "Watch the game" });
  part(".withheld").hidden = Boolean(fault.details);
  part("details").hidden = !fault.details;
  part("details pre").textContent = fault.details;
  part(".reproduce").hidden = !fault.command;
  part(".command").textContent = fault.command;
  part("button").onclick = () => copy(part(".command"), part("button"));
  return card;
}

function opponentRow(who, rival, score) {
  const name = element("a", { href: entrantAddress(rival) }, entrants[rival].name);
  const loss = gamesBetween(who, rival).find((game) => hasLost(game, who));
  const ariaLabel = `See a loss to ${entrants[rival].name}`;
  const link = loss ? element("a", { href: gameAddress(who, loss), ariaLabel }, "See a loss") : "";
  return element(
    "tr",
    {},
    element("td", { className: "name" }, name),
    ...score.map((number) => element("td", {}, number)),
    element("td", { className: "share", style: heat(score) }, `${percent(score)}%`),
    element("td", {}, link),
  );
}

function showEntrant(who) {
  const { name, scores, faults } = entrants[who];
  const standings = byId("standings");
  const row = standings.tBodies[0].rows[who].cloneNode(true);
  byId("entrant-name").textContent = name;
  byId("own-row").replaceChildren(standings.tHead.cloneNode(true), element("tbody", {}, row));
  byId("times").textContent = row.dataset.times;
  byId("faults").replaceChildren(...faults.map((fault) => faultCard(fault, who)));
  byId("opponents").tBodies[0].replaceChildren(
    ...scores.flatMap((score, rival) => (score ? opponentRow(who, rival, score) : [])),
  );
  const played = scores.reduce((sum, score) => sum + (score ? total(score) : 0), 0);
  const held = [...gamesByEntrant[who]].sort((a, b) => opponentIn(a, who) - opponentIn(b, who));
  const some = held.length < played ? `This page holds ${held.length} of its ${played} games.` : "";
  byId("own-count").textContent = played ? some : "It has not played yet.";
  byId("own-games").replaceChildren(...held.map((game) => gameItem(game, who)));
}
