// What the page knows of the town, kept up to date with the server.

const token = new URLSearchParams(location.hash.slice(1)).get("token");
const listeners = new EventTarget();

export const town = {
  scene: null, // what never changes
  state: null, // of the model's calls
  frames: [],
  at: -1, // the frame shown
  selected: null, // a resident's name
  trouble: "",
  get frame() { return this.frames[this.at]; },
  get atEnd() { return this.at === this.frames.length - 1; },
  get awake() { return this.state?.loading.status === "done"; },
};

// The events are state, frames, shown, select and object.
export const emit = (name, detail) => listeners.dispatchEvent(new CustomEvent(name, { detail }));
export function on(names, listener) {
  for (const name of names.split(" ")) listeners.addEventListener(name, (event) => listener(event.detail));
}

export async function request(path, body) {
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const post = body && { method: "POST", body: JSON.stringify(body), headers: { ...headers, "Content-Type": "application/json" } };
  const response = await fetch(`api/${path}`, post || { headers }).catch(() => {
    throw new Error("The town doesn't answer. Is `lifereward town` still running?");
  });
  const data = await response.json().catch(() => null);
  if (!response.ok) throw new Error(data?.error ?? `The town answered with error ${response.status}.`);
  return data;
}

// Asks for something to be begun, and says whether it was. How it goes shows in the state.
export async function begin(path, body = {}) {
  try {
    await request(path, body);
  } catch (error) {
    report(error.message);
    return false;
  }
  report("");
  await refresh();
  return true;
}

// `glide` is how many milliseconds residents take to walk there.
export function show(index, glide = 0) {
  town.at = Math.max(0, Math.min(index, town.frames.length - 1));
  if (town.frame) emit("shown", glide);
}

export function select(name) {
  town.selected = name;
  emit("select");
}

function report(trouble) {
  town.trouble = trouble;
  emit("state");
}

let queue = Promise.resolve();
let timer;
let unreachable = false;

export function refresh() {
  return (queue = queue.then(async () => {
    clearTimeout(timer);
    try {
      await catchUp();
      report(unreachable ? "" : town.trouble);
      unreachable = false;
    } catch (error) {
      unreachable = true;
      report(error.message);
    }
    const calls = town.state && !unreachable ? [town.state.loading, town.state.step, ...town.state.interventions] : [];
    timer = setTimeout(refresh, calls.some((call) => call.status === "working") ? 200 : 1500);
  }));
}

async function catchUp() {
  const state = await request("state");
  if (town.state && state.showing !== town.state.showing) return location.reload();
  const changed = state.revision !== town.state?.revision;
  const before = town.frames.length;
  // The last frame is fetched again, since an object in it may have been changed.
  for (let start = Math.max(0, before - 1); changed && start < state.frames; start = town.frames.length) {
    town.frames.splice(start, Infinity, ...(await request(`frames?start=${start}`)));
  }
  town.state = state;
  if (changed) emit("frames", before);
}
