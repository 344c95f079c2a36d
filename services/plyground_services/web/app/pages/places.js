// What each entry of the browser's history remembers, so that Back and a reload keep your place.
// The entry itself holds only a name for that, as browsers limit how often one may be changed.

/**
 * A page may keep any JSON of its own in its place, besides these fields.
 * @typedef {object} Place
 * @property {number} [scroll] How far down the page the visitor was.
 * @property {?string} [link] The address of the link that had the focus.
 */

const MOST_PLACES = 50;
const STORED_AS = "places";

/** @type {Map<string, Place>} The last visited comes last. */
const places = new Map(storedPlaces());

function storedPlaces() {
  try {
    return JSON.parse(sessionStorage.getItem(STORED_AS));
  } catch {
    return null;
  }
}

/** Keep the places for the next time that this tab loads the app. */
export function storePlaces() {
  try {
    sessionStorage.setItem(STORED_AS, JSON.stringify([...places]));
  } catch {
    // The browser refuses to store anything, so a reload starts afresh.
  }
}

/** The place of the current entry. An entry that has none is given `fresh`. */
export function currentPlace(fresh = {}) {
  if (!history.state) history.replaceState(`${Date.now()} ${Math.random()}`, "");
  const name = history.state;
  const place = places.get(name) ?? fresh;
  places.delete(name);
  places.set(name, place);
  if (places.size > MOST_PLACES) places.delete(places.keys().next().value);
  return place;
}

/** Go to a page as a link does, and start it at a place. Its address may be the current one. */
export function visit(address, place) {
  history.pushState(null, "", address);
  currentPlace(place);
  dispatchEvent(new PopStateEvent("popstate"));
}
