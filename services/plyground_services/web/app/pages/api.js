// Talking to the server, and what this browser remembers: its key, its choices and its seats.
// Every address is relative, since a proxy may serve the app under a path.

const RECONNECT_MS = 1000;

/** A call that failed. Its `code` is the server's, such as "not_found", or else "offline". */
export class ApiError extends Error {
  constructor(code, message) {
    super(message);
    this.code = code;
    /** Whether the same call may work in a moment. */
    this.mayPass = ["offline", "resource_exhausted", "unavailable"].includes(code);
  }
}

// A browser that refuses to store anything remembers only until the page is closed.
const unstored = new Map();

/** Apps under two paths of one site share its storage, so each puts its path before its names. */
function storedName(name) {
  const path = new URL(".", location.href).pathname;
  return path === "/" ? name : `${path}${name}`;
}

/** The value that was remembered under a name, or null. */
export function recall(name) {
  if (unstored.has(name)) return unstored.get(name);
  try {
    return JSON.parse(localStorage.getItem(storedName(name)));
  } catch {
    return null;
  }
}

export function remember(name, value) {
  try {
    localStorage.setItem(storedName(name), JSON.stringify(value));
  } catch {
    unstored.set(name, value);
  }
}

/** This browser's token for a seat in a game, or null. */
export function seatIn(gameId) {
  return recall(`seat:${gameId}`);
}

/** Keep the key from the printed address. A wrong one, from a stranger's link, replaces none. */
export async function takeKey(key) {
  if (!/^[\w-]+$/.test(key)) return;
  if (!recall("key") || (await isOwnersKey(key))) remember("key", key);
}

async function isOwnersKey(key) {
  try {
    const response = await fetch("api/key", { headers: { authorization: `Bearer ${key}` } });
    return response.ok;
  } catch {
    return false; // the next call reports that the server cannot be reached
  }
}

/** Read from the server. `seat` is the token of a seat to show it. */
export function get(path, seat = null) {
  return call(path, { method: "GET" }, seat);
}

/** Ask the server to do something. If `signal` is aborted, this throws its `AbortError`. */
export function post(path, fields = {}, seat = null, signal = null) {
  return call(path, { method: "POST", body: JSON.stringify(fields), signal }, seat);
}

async function call(path, options, seat) {
  const headers = { "content-type": "application/json" };
  const key = recall("key");
  if (key) headers.authorization = `Bearer ${key}`;
  if (seat) headers["plyground-seat"] = seat;
  let response, answer;
  try {
    response = await fetch(`api${path}`, { ...options, headers });
    answer = await response.json();
  } catch {
    options.signal?.throwIfAborted();
    throw new ApiError("offline", "the server cannot be reached");
  }
  if (!response.ok) throw new ApiError(answer.code, answer.message);
  return answer;
}

/**
 * Go to a game's page. Its address is the link for watching, so sharing it gives no seat away.
 * @param {{game: string, seat?: string}} links
 * @param {{replace?: boolean}} options With `replace`, Back skips the page that we are leaving.
 */
export function enterGame({ game, seat }, { replace = false } = {}) {
  if (seat) remember(`seat:${game}`, seat);
  if (replace) location.replace(`#/game/${game}`);
  else location.assign(`#/game/${game}`);
}

let isStarting = false;

/** Start a game, and go to its page. A double click starts only one. */
export async function startGame(board, seats, moves = [], more = {}) {
  if (isStarting) return;
  isStarting = true;
  try {
    enterGame(await post("/games", { board, seats, moves, ...more }));
  } finally {
    isStarting = false;
  }
}

/**
 * Hear of each change to a game, until `signal` ends it. A lost connection is made again.
 * @param {string} gameId
 * @param {AbortSignal} signal
 * @param {{onGame: (game: object) => void, onConnected: (connected: boolean) => void}} listeners
 */
export function follow(gameId, signal, listeners) {
  if (signal.aborted) return;
  const address = new URL(`api/games/${gameId}/live`, location.href);
  address.protocol = location.protocol === "https:" ? "wss" : "ws";
  // A page can give a socket no header but its list of protocols.
  const protocols = ["plyground", `key.${recall("key") ?? ""}`, `seat.${seatIn(gameId) ?? ""}`];
  const socket = new WebSocket(address, protocols);
  const close = () => socket.close();
  signal.addEventListener("abort", close);
  socket.onopen = () => listeners.onConnected(true);
  socket.onmessage = (event) => listeners.onGame(JSON.parse(event.data));
  socket.onclose = () => {
    signal.removeEventListener("abort", close);
    if (signal.aborted) return;
    listeners.onConnected(false);
    setTimeout(() => follow(gameId, signal, listeners), RECONNECT_MS);
  };
}
