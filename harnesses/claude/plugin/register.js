// coral-tui's plugin for Claude Code. It holds no policy: it applies plans that the supervisor makes.
// The files and events are those of harnesses/integration.py. `setup` writes site.js beside this file.
import { COMMAND, FOLDER, PROTOCOL } from './site.js'

const OLDEST_VERSION = '2.1.358'
const POLL_MS = 500
const DEADLINE_MS = 5000
// Tells our /compact from a person's, even after a reload has made us forget its plan.
const OUR_INSTRUCTIONS = 'as planned by coral-tui'
// The CLI refuses to compact from a prompt's hook. But it checks its threshold before each request, so a
// threshold of almost nothing brings our hook in after the prompt has entered and before anything is sent.
// With some models it checks only if a window is set too.
const TINY_THRESHOLD = { percent: '0.001', windowTokens: '100000' }

let isActive = false
let isPolling = false
let greetedSession
let promptedAtMs = 0
let requested // the plan of a /compact that we have queued
// Set while the threshold is lowered: { plan, lastRowId, ownThreshold }, and `signal` until the prompt enters.
let waking
const failures = [] // sent by the timer, since Esc cancels whatever a prompt's hook has started

export function register(on) {
  on('session.start', async ($, e, next) => {
    const { version } = await $.session.version()
    isActive = e.isInteractive && version.localeCompare(OLDEST_VERSION, 'en', { numeric: true }) >= 0
    if (isActive) $.clock.every(POLL_MS, () => poll($))
    return next(e)
  })

  on('prompt.submit', async ($, e, next) => {
    promptedAtMs = Date.now()
    await abandonCancelledWake($)
    if (!isActive || e.turnId || waking) return next(e)
    await prepareWake($, next.signal).catch(() => {})
    const entered = await next(e)
    if (entered.drop === undefined && waking) waking.signal = undefined
    else await abandonWake($, 'the prompt was stopped')
    return entered
  })

  on('turn.step', { index: 0 }, async function* ($, e, next) {
    if (!e.agentId) await abandonWake($, 'Claude Code did not start a compaction')
    return yield* next(e)
  })

  on('turn.complete', async ($, e, next) => {
    if (!e.agentId) await abandonWake($, 'the turn ended before its first request')
    return next(e)
  })

  // A hook that throws would give way to a summary request, so each of our branches ends in an answer.
  on('session.compact', async ($, e, next) => {
    if (e.instructions === OUR_INSTRUCTIONS) return answerRequest()
    if (!waking || e.trigger === 'manual') return next(e)
    if (e.agentId || e.trigger !== 'auto') return { skip: 'coral-tui is waking this agent' }
    return answerWake($, e.messages)
  })
}

// A clear or a resume raises no session.start, so the timer notices the new session.
async function poll($) {
  if (isPolling) return
  isPolling = true
  try {
    const session = await $.session.id()
    if (session !== greetedSession) {
      greetedSession = session
      void greet($).catch(() => {})
    }
    await abandonCancelledWake($)
    for (const failure of failures.splice(0)) void call($, 'failed', failure).catch(() => {})
    await applyRequest($, session)
  } catch {
    // The supervisor took its request back, or the CLI is leaving.
  } finally {
    isPolling = false
  }
}

async function ownPid($) {
  // A plugin has no other way to learn its own pid.
  const shell = await $.process.run(['/bin/sh', '-c', 'echo $PPID'], { timeoutMs: DEADLINE_MS })
  return Number(shell.stdout)
}

async function greet($) {
  await call($, 'hello', { pid: await ownPid($), abilities: await abilities($) })
}

async function abilities($) {
  const switches = [await $.env.get('DISABLE_COMPACT'), await $.env.get('DISABLE_AUTO_COMPACT')]
  const [isAllOff, isAutoOff] = switches.map(value => /^(1|true|yes|on)$/i.test(value?.trim() ?? ''))
  if (isAllOff) return []
  const setting = (await $.config.list()).find(row => row.key === 'autoCompact')
  return isAutoOff || setting?.value === false ? ['replace'] : ['replace', 'replace_at_wake']
}

async function applyRequest($, session) {
  const path = `${FOLDER}/requests/${session}.json`
  if (!(await $.fs.exists(path)) || waking || (await $.session.info()).state?.status !== 'idle') return
  const taken = `${path}.taken`
  await $.fs.rename(path, taken)
  const { mtimeMs } = await $.fs.stat(taken)
  const text = await $.fs.read(taken).finally(() => $.fs.remove(taken))
  const plan = planIn(text)
  if (!plan) return
  const request = (requested = { plan, madeAtMs: mtimeMs })
  try {
    const output = await $.command.run({ command: 'compact', args: OUR_INSTRUCTIONS })
    if (!request.isApplied) report(plan, request.error ?? output.text ?? '/compact did not run')
  } catch (error) {
    if (!request.isApplied) report(plan, error)
  } finally {
    requested = undefined
  }
}

function answerRequest() {
  if (!requested) return { skip: 'coral-tui has no plan for this agent' }
  if (promptedAtMs > requested.madeAtMs) {
    requested.error = 'a prompt arrived after the plan was made'
    return { skip: requested.error }
  }
  requested.isApplied = true
  return { messages: [contextMessage(requested.plan)] }
}

async function prepareWake($, signal) {
  const path = `${FOLDER}/orders/${await $.session.id()}.json`
  if (!(await $.fs.exists(path))) return
  const { wake_after: wakeAfter } = JSON.parse(await $.fs.read(path))
  if (typeof wakeAfter !== 'number' || Date.now() < wakeAfter * 1000) return
  const able = await abilities($)
  if (!able.includes('replace_at_wake')) return
  const plan = planIn(await call($, 'wake', { pid: await ownPid($), abilities: able }))
  if (!plan) return
  try {
    signal.throwIfAborted()
    const [lastRow] = await $.session.messages({ last: 1 })
    waking = { plan, lastRowId: lastRow.uuid, ownThreshold: await threshold($), signal }
    await setThreshold($, TINY_THRESHOLD)
  } catch (error) {
    report(plan, error)
    await endWake($)
  }
}

async function answerWake($, messages) {
  const { plan, lastRowId } = waking
  try {
    await endWake($)
    const { length } = await $.session.messages({ after: lastRowId })
    if (!length) throw new Error('the waking message is not in the conversation')
    // These keep their handles, and with them their images and attached files.
    return { messages: [contextMessage(plan), ...messages.slice(-length)] }
  } catch (error) {
    report(plan, error)
    return { skip: 'coral-tui left the conversation as it was' }
  }
}

async function abandonWake($, reason) {
  if (!waking) return
  const { plan } = waking
  await endWake($)
  report(plan, reason)
}

async function abandonCancelledWake($) {
  if (waking?.signal?.aborted) await abandonWake($, 'the prompt was cancelled')
}

async function endWake($) {
  if (!waking) return
  await setThreshold($, waking.ownThreshold)
  waking = undefined
}

// The CLI takes a variable's name only as a literal.
async function threshold($) {
  return {
    percent: await $.env.get('CLAUDE_AUTOCOMPACT_PCT_OVERRIDE'),
    windowTokens: await $.env.get('CLAUDE_CODE_AUTO_COMPACT_WINDOW'),
  }
}

async function setThreshold($, { percent, windowTokens }) {
  await $.env.set('CLAUDE_AUTOCOMPACT_PCT_OVERRIDE', percent)
  await $.env.set('CLAUDE_CODE_AUTO_COMPACT_WINDOW', windowTokens)
}

function contextMessage(plan) {
  return { role: 'user', text: plan.context, toolUses: [] }
}

function planIn(text) {
  try {
    const plan = JSON.parse(text)
    return typeof plan.context === 'string' && plan.context.trim() ? plan : undefined
  } catch {
    return undefined
  }
}

function report(plan, error) {
  failures.push({ reset_id: plan.reset_id, error: error.message ?? error })
}

async function call($, event, fields) {
  const stdin = JSON.stringify({
    protocol: PROTOCOL,
    harness: 'claude',
    session_id: await $.session.id(),
    transcript_path: (await $.session.info()).transcriptPath,
    ...fields,
  })
  const result = await $.process.run([...COMMAND, event], { stdin, timeoutMs: DEADLINE_MS })
  return result.exitCode === 0 ? result.stdout : ''
}
