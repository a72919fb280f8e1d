"""Each request once, from whichever of Codex's two accounts of usage a rollout keeps."""

from msgspec import Struct, structs

from harnesses import events as ev
from harnesses.codex.payloads import TokenCount, Tokens, UsageRecord


class Meter(Struct):
    model: str = ""
    scope: str = ""  # a turn or thread id that a fork replays unchanged
    has_records: bool = False
    inherits_totals: bool = False
    totals: Tokens = Tokens()
    context_tokens: int = 0
    window_tokens: int | None = None
    resets_at: float | None = None
    latest: ev.Billed | None = None

    def recorded(self, record: UsageRecord, purpose: ev.Purpose, position: str) -> list[ev.Event]:
        self.has_records = True
        return [self._bill(record.response_id or position, record.model, record.usage, purpose)]

    def counted(self, count: TokenCount, answered: bool) -> list[ev.Event]:
        """Running totals repeat and omit server-side compaction, so they bill only where no record does."""
        if limits := count.rate_limits:
            spent = [
                window
                for window in (limits.primary, limits.secondary)
                if window and window.used_percent >= 100
            ]
            times = [window.resets_at for window in spent if isinstance(window.resets_at, float)]
            self.resets_at = max(times, default=None)
        if not count.info:
            return []
        events = self.window(count.info.model_context_window)
        last, totals = count.info.last_token_usage, count.info.total_token_usage
        is_new = totals != self.totals and (answered or not self.inherits_totals)
        self.totals, self.inherits_totals = totals, False
        if is_new and last.input_tokens and not self.has_records:
            request_id = "-".join(map(str, (self.scope, *structs.astuple(totals))))
            events.append(self._bill(request_id, None, last, "turn"))
        elif last.total_tokens and last.total_tokens != self.context_tokens:
            self.context_tokens = last.total_tokens
            events.append(ev.Sized(last.total_tokens, estimated=not last.input_tokens))
        return events

    def window(self, tokens: int | None) -> list[ev.Event]:
        if not tokens or tokens == self.window_tokens:
            return []
        self.window_tokens = tokens
        return [ev.Described(window_tokens=tokens)]

    def compacted(self, response_id: str | None, summarised: bool) -> list[ev.Event]:
        """Restate the latest request, if it turns out to have been the compaction's."""
        latest, self.latest, self.context_tokens = self.latest, None, 0
        if latest and latest.purpose == "turn" and (summarised or latest.request_id == response_id):
            return [structs.replace(latest, purpose="compaction", context_tokens=None)]
        return []

    def _bill(self, request_id: str, model: str | None, tokens: Tokens, purpose: ev.Purpose) -> ev.Billed:
        read, written = tokens.cached_input_tokens, tokens.cache_write_input_tokens
        usage = ev.Usage(max(0, tokens.input_tokens - read - written), read, written, 0, tokens.output_tokens)
        self.context_tokens = tokens.total_tokens or tokens.input_tokens + tokens.output_tokens
        size = self.context_tokens if purpose == "turn" and tokens.input_tokens else None
        self.latest = ev.Billed(request_id, model or self.model, usage, purpose, size)
        return self.latest
