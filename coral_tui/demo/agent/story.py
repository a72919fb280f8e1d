"""Made-up work: what a simulated agent is asked, does and says, and the past that led up to now."""

from random import Random
from typing import NamedTuple

from coral_tui.demo.agent.session import SYSTEM_TOKENS, Session
from coral_tui.demo.agent.view import View

COMPACTED_TOKENS = SYSTEM_TOKENS + 9000

_REQUESTS_PER_TURN = 18
_EXCHANGES = (
    (
        "Find out why {topic} times out under load.",
        "The cause is in {file}: it opens a connection for each item.",
    ),
    ("Fix that, and keep the public names.", "{file} now shares one connection. No public name has changed."),
    ("Add tests for the edge cases.", "I added tests for empty input, retries and a timeout to {tests}."),
    (
        "Review your changes to {topic}.",
        "One retry could run twice. I fixed it in {file}, and the tests pass.",
    ),
)


class Step(NamedTuple):
    tool: str
    arguments: dict[str, str]
    result: str

    @property
    def title(self) -> str:
        return f"{self.tool}({', '.join(self.arguments.values())})"


class Story:
    def __init__(self, topic: str) -> None:
        self.random = Random(topic)
        module = "_".join(topic.removeprefix("the ").split())
        self._words = {"topic": topic, "file": f"src/{module}.py", "tests": f"tests/test_{module}.py"}
        self._turn = self.random.randrange(len(_EXCHANGES))

    def next_prompt(self) -> str:
        self._turn = (self._turn + 1) % len(_EXCHANGES)
        return _EXCHANGES[self._turn][0].format(**self._words)

    def reply(self) -> str:
        return _EXCHANGES[self._turn][1].format(**self._words)

    def summary(self) -> str:
        return f"Simulated summary of the work on {self._words['topic']}. {self.reply()}"

    def step(self) -> Step:
        file, tests, count = self._words["file"], self._words["tests"], self.random.randint(12, 240)
        return self.random.choice(
            (
                Step("Read", {"file_path": file}, f"Read {count} lines"),
                Step("Read", {"file_path": tests}, f"Read {count} lines"),
                Step("Edit", {"file_path": file}, f"Changed {count // 6} lines"),
                Step("Bash", {"command": f"pytest {tests}"}, f"{count} passed"),
            )
        )


def write_past(session: Session, story: Story, view: View) -> None:
    """Fill the transcript with a climb to the script's context size, after an earlier one if it has that."""
    script, random = session.script, story.random
    peaks = [random.randint(240_000, 330_000)] * script.past_compaction + [script.context_tokens]
    gaps = [random.uniform(8, 70) for _ in range(script.past_requests * len(peaks))]
    session.backdated_to = session.now - script.idle_seconds - sum(gaps)
    for climb, peak in enumerate(peaks):
        if climb:
            session.compact(story.summary(), COMPACTED_TOKENS, 80)
        for left in range(script.past_requests, 0, -1):
            if left == script.past_requests or left % _REQUESTS_PER_TURN == 0:
                session.prompt(prompt := story.next_prompt())
                view.show_prompt(prompt)
            session.backdated_to = session.now + gaps.pop()
            if left == 1:
                session.context_tokens = peak
            if left % _REQUESTS_PER_TURN == 1:
                session.reply(story.reply(), seconds := random.uniform(200, 700))
                view.show_reply(story.reply(), seconds)
                continue
            step, room = story.step(), max(0, peak - session.context_tokens)
            call_id = session.call_tool(step.tool, step.arguments, random.randint(150, 1400))
            session.tool_result(call_id, step.result, int(room * min(0.9, random.expovariate(left))))
            view.show_call(step.title)
            view.show_result(step.result)
    session.backdated_to = None
