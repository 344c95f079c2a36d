// The page that an invitation leads to.
import { enterGame, get, post, seatIn } from "./api.js";
import { field, html, notice } from "./dom.js";

const OWN_INVITATION =
  "This browser already has a seat in this game. " +
  "Your friend needs another browser, or a private window.";

export async function joinPage(invite) {
  const { game, open, host, title } = await get(`/invitations/${invite}`);
  const address = `#/game/${game}`;
  if (!open) {
    enterGame({ game }, { replace: true });
    return null;
  }
  if (seatIn(game)) {
    const back = html("a", { class: "button primary", href: address }, "Back to the game");
    return { title: "Join", content: notice("That is your own invitation", OWN_INVITATION, back) };
  }

  const name = html("input", { name: "player", value: "Friend", required: true, maxlength: 40 });
  const submit = html("button", { class: "primary" }, "Join the game");
  const watch = html("a", { class: "button", href: address }, "Just watch");

  async function join(event) {
    event.preventDefault();
    submit.disabled = true;
    try {
      const links = await post(`/invitations/${invite}/join`, { name: name.value });
      enterGame(links, { replace: true });
    } finally {
      submit.disabled = false;
    }
  }

  const content = html(
    "form",
    { class: "notice", onsubmit: join },
    html("h1", {}, `${host} invites you to ${title}`),
    field("Your name", name),
    html("div", { class: "buttons" }, submit, watch),
  );
  return { title: "Join", content };
}
