// The buttons beside a game's board. Each is drawn from the page's state, and calls one of `does`.
import { button, html } from "./dom.js";
import { shareButtons } from "./sharing.js";
import { canMove, canPropose, canRetry, canUndo, hasMistakes, proposalText } from "./state.js";

/** @import { State } from "./state.js" */

/** A button that cannot be used for now stays where it is, and keeps the focus. */
function control(label, onclick, { isOff = false, ...attributes } = {}) {
  return button(label, () => isOff || onclick(), { "aria-disabled": String(isOff), ...attributes });
}

function link(label, href) {
  return html("a", { class: "button", href }, label);
}

/** @param {State} state */
export function buttonsInGame(state, does) {
  const { game, mySides } = state;
  const asking = (label, kind) =>
    control(label, () => does.propose(kind), { isOff: !canPropose(state, kind) });
  const buttons = [];
  if (mySides.length > 0) {
    if (game.withFriend) {
      buttons.push(asking("Take back", "takeback"));
    } else {
      buttons.push(hintButton(state, does));
      buttons.push(control("Undo", does.undo, { isOff: !canUndo(state) }));
    }
    if (game.sides.every(({ person }) => person)) {
      buttons.push(asking(game.withFriend ? "Offer a draw" : "Agree a draw", "draw"));
    }
    buttons.push(button("Resign", does.resign));
  }
  if (game.frame.turnedPicture) buttons.push(button("Flip", does.flip));
  if (game.trouble && state.isOwner) {
    buttons.push(button("Ask again", does.reopen, { class: "primary" }));
  }
  return buttons;
}

function hintButton(state, does) {
  if (state.hint) return control("Hide hint", does.hideHint, { name: "hint" });
  const isOff = state.awaitsHint || !canMove(state);
  return control(state.awaitsHint ? "Wait…" : "Hint", does.hint, { name: "hint", isOff });
}

/** @param {State} state */
export function buttonsAfterGame(state, gameId, myName, does) {
  const { game, frame } = state;
  const playOn = canRetry(state, myName) ? "Try this move again" : "Play on from here";
  const mistakes = () => location.assign(`#/mistakes/${gameId}`);
  return [
    state.mySides.length > 0 && rematchButton(state, does),
    link("Analyse", `#/analysis/${gameId}/${frame.ply}`),
    control("Try your mistakes again", mistakes, { isOff: !hasMistakes(state, myName) }),
    state.isOwner && button(playOn, does.playOn, { name: "play on" }),
    shareButtons(gameId),
    game.frame.turnedPicture && button("Flip", does.flip),
  ];
}

function rematchButton(state, does) {
  const { withFriend, hasRematch } = state.game;
  const attributes = { name: "rematch", class: "primary" };
  if (withFriend && hasRematch) return control("Go to the rematch", does.goToRematch, attributes);
  const isOff = !canPropose(state, "rematch");
  return control("Play again", () => does.propose("rematch"), { ...attributes, isOff });
}

/**
 * The answers to what one friend has asked of the other.
 * @param {State} state
 */
export function answerButtons(state, does) {
  const { proposal } = state.game;
  if (!proposalText(state) || proposal.isDeclined) return null;
  const answer = (accept) => () => does.answer(proposal.kind, accept);
  if (state.mySides.includes(proposal.side)) return button("Withdraw", answer(false));
  return [button("Accept", answer(true), { class: "primary" }), button("Decline", answer(false))];
}
