// coral-tui's extension for Pi. `coral-tui setup` writes this file, and `coral-tui setup --undo` removes it.
// It names the session to coral-tui and applies the plans that coral-tui makes. It decides nothing.
import { spawn, spawnSync } from "node:child_process";
import { existsSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";

const { protocol, command, folder } = __SITE__;
const WAKE_DEADLINE_MS = 5000;
const TELL_DEADLINE_MS = 30_000;
const POLL_MS = 250;
const MAX_PLAN_BYTES = 16 * 1024 * 1024;

export default function (pi) {
  let timer;

  pi.on("session_start", (_event, ctx) => {
    clearInterval(timer);
    if (!isPaneSession(ctx)) return;
    tell("hello", ctx);
    if (!canReplace(ctx)) return;
    timer = setInterval(() => quietly(() => ctx.isIdle() && applyRequest(pi, ctx)), POLL_MS);
    timer.unref();
  });

  pi.on("session_shutdown", () => clearInterval(timer));

  // The prompt is never touched: Pi sends it on when this returns, whatever has happened here.
  pi.on("input", (_event, ctx) => {
    if (!isPaneSession(ctx) || !canReplace(ctx) || !ctx.isIdle()) return;
    quietly(() => applyRequest(pi, ctx) || wake(pi, ctx));
  });
}

/** Not `pi -p`, a subagent or `--no-session`. The id must also be fit to name a file. */
function isPaneSession({ mode, sessionManager: session }) {
  return mode === "tui" && Boolean(session.getSessionFile()) && /^[\w.-]+$/.test(session.getSessionId());
}

/** From 0.87, Pi builds each request from the session's entries, so an appended one takes effect. */
function canReplace({ sessionManager: session }) {
  const needed = ["buildSessionProjection", "appendCompaction", "appendContextEdit"];
  return needed.every((name) => typeof session[name] === "function");
}

/** Pi would show an error from a handler, and exit on one from a timer. */
function quietly(action) {
  try {
    return action();
  } catch {
    return undefined;
  }
}

function fileIn(kind, ctx) {
  return join(folder, kind, `${ctx.sessionManager.getSessionId()}.json`);
}

function call(ctx, fields) {
  return JSON.stringify({
    protocol,
    harness: "pi",
    session_id: ctx.sessionManager.getSessionId(),
    transcript_path: ctx.sessionManager.getSessionFile(),
    pid: process.pid,
    abilities: canReplace(ctx) ? ["replace", "replace_at_wake"] : [],
    ...fields,
  });
}

function tell(event, ctx, fields) {
  quietly(() => {
    const child = spawn(command[0], [...command.slice(1), event], {
      stdio: ["pipe", "ignore", "ignore"],
      timeout: TELL_DEADLINE_MS,
      killSignal: "SIGKILL",
    });
    child.on("error", () => {}).unref();
    child.stdin.on("error", () => {}).end(call(ctx, fields));
  });
}

function wake(pi, ctx) {
  const { wake_after } = JSON.parse(readFileSync(fileIn("orders", ctx), "utf8"));
  if (typeof wake_after !== "number" || Date.now() / 1000 < wake_after) return;
  // Blocking keeps later keys in order. Otherwise a `/new` could overtake the waiting prompt and lose it.
  const answer = spawnSync(command[0], [...command.slice(1), "wake"], {
    input: call(ctx),
    stdio: ["pipe", "pipe", "ignore"],
    encoding: "utf8",
    timeout: WAKE_DEADLINE_MS,
    killSignal: "SIGKILL",
    maxBuffer: MAX_PLAN_BYTES,
  });
  if (answer.status !== 0) return;
  const plan = JSON.parse(answer.stdout);
  if (plan.reset_id || plan.context) apply(pi, ctx, plan);
}

/** Returns whether the history was replaced. */
function applyRequest(pi, ctx) {
  const path = fileIn("requests", ctx);
  if (!existsSync(path)) return false;
  // Taken before it is read, so that the plan that we own is the plan that we apply.
  const taken = `${path}.${process.pid}`;
  renameSync(path, taken);
  const plan = quietly(() => JSON.parse(readFileSync(taken, "utf8")));
  rmSync(taken);
  return apply(pi, ctx, plan);
}

function apply(pi, ctx, plan) {
  const reset_id = Number.isSafeInteger(plan?.reset_id) ? plan.reset_id : 0;
  const session = ctx.sessionManager;
  try {
    if (typeof plan?.context !== "string" || !plan.context.trim()) throw new Error("the plan has no context");
    if (!existsSync(session.getSessionFile())) throw new Error("the session has no history yet");
    // Not ctx.compact(), which refuses a small session and asks the model if its hook falls through.
    session.appendCompaction(plan.context, null, ctx.getContextUsage()?.tokens ?? 0, { reset_id }, true);
  } catch (error) {
    tell("failed", ctx, { reset_id, error: error.message });
    return false;
  }
  quietly(() => reloadMessages(pi, session));
  ctx.ui.notify("coral-tui gave this agent a shorter context.", "info");
  return true;
}

/**
 * Pi keeps a copy of the old messages, and would go on paying to keep them cached. Sending a message
 * makes it read the session again, and the edit hides that message from the model.
 */
function reloadMessages(pi, session) {
  pi.sendMessage({ customType: "coral-tui", content: [], display: false });
  const sent = session.getLeafEntry();
  if (sent.customType === "coral-tui") session.appendContextEdit(sent.id, null);
}
