// Talking to the server, and what this browser remembers: its key, its choices and its seats.
const memory = new Map(); // for a browser that refuses storage

export function recall(name, fallback = null) {
  try {
    return memory.get(name) ?? JSON.parse(localStorage.getItem(name)) ?? fallback;
  } catch {
    return fallback;
  }
}

export function remember(name, value) {
  try {
    localStorage.setItem(name, JSON.stringify(value));
  } catch {
    memory.set(name, value);
  }
}

let keyCheck = null;

// Keep the key from the printed address. A wrong one, as in a stranger's link, replaces no other.
export function takeKey(key) {
  if (!/^[\w-]+$/.test(key)) return;
  if (!recall("key")) return remember("key", key);
  keyCheck = fetch("/api/key", { headers: { authorization: `Bearer ${key}` } }).then(
    (response) => response.ok && remember("key", key),
    () => {}, // the next call reports that the server cannot be reached
  );
}

// With a `body` it is a POST. A failure has the server's `code`, or "offline".
export async function call(path, body, game) {
  await keyCheck;
  const headers = { "content-type": "application/json" };
  if (recall("key")) headers.authorization = `Bearer ${recall("key")}`;
  if (recall(`seat:${game}`)) headers["plyground-seat"] = recall(`seat:${game}`);
  let response, answer;
  try {
    const method = body ? "POST" : "GET";
    response = await fetch(`/api${path}`, { method, headers, body: body && JSON.stringify(body) });
    answer = await response.json();
  } catch {
    throw Object.assign(new Error("the server cannot be reached"), { code: "offline" });
  }
  if (!response.ok) throw Object.assign(new Error(answer.message), { code: answer.code });
  return answer;
}

// The address shows only the link for watching, so sharing it gives no seat away.
export function enter({ game, seat }, replace = false) {
  if (seat) remember(`seat:${game}`, seat);
  location[replace ? "replace" : "assign"](`#/game/${game}`);
}

let starting = false;

export async function startGame(board, seats, moves = []) {
  if (starting) return;
  starting = true;
  try {
    enter(await call("/games", { board, seats, moves }));
  } finally {
    starting = false;
  }
}

// Pass on each new state until `signal` ends it. A lost connection is made again.
export function follow(game, signal, onState, onConnected) {
  const scheme = location.protocol === "https:" ? "wss" : "ws";
  // A socket can be given no header but its list of protocols.
  const protocols = ["plyground", `key.${recall("key", "")}`, `seat.${recall(`seat:${game}`, "")}`];
  const socket = new WebSocket(`${scheme}://${location.host}/api/games/${game}/live`, protocols);
  const close = () => socket.close();
  signal.addEventListener("abort", close);
  socket.onopen = () => onConnected(true);
  socket.onmessage = (event) => onState(JSON.parse(event.data));
  socket.onclose = () => {
    signal.removeEventListener("abort", close);
    if (signal.aborted) return;
    onConnected(false);
    setTimeout(() => signal.aborted || follow(game, signal, onState, onConnected), 1000);
  };
}
