"""How each history tool is run, with its telemetry, update checks and downloads off."""

from typing import NamedTuple

WORD = "WORD"  # in a search command, stands for the query


class Tool(NamedTuple):
    name: str
    variables: dict[str, str]
    version_command: str
    index_command: str
    searches: dict[str, str]  # by what is searched; each prints ten hits as JSON


EVERYTHING, OWN, MESSAGES = "everything", "its own history", "messages only"

OURS = Tool(
    "coral-tui",
    {},
    "coral-tui --version",
    "coral-tui index",
    {
        EVERYTHING: f"coral-agent history search {WORD} --json --limit 10 --all",
        OWN: f"coral-agent history search {WORD} --json --limit 10",
    },
)

PEERS = (
    Tool(
        "agentsview",
        {"AGENTSVIEW_TELEMETRY_ENABLED": "0", "AGENTSVIEW_DISABLE_UPDATE_CHECK": "1", "DO_NOT_TRACK": "1"},
        "agentsview --version",
        "agentsview sync",
        {
            EVERYTHING: f"agentsview session search {WORD} --json --limit 10 --include-one-shot",
            MESSAGES: f"agentsview session search {WORD} --json --limit 10 --include-one-shot --fts",
        },
    ),
    Tool(
        "agrep",
        # Search by meaning would fetch a model, and is not the work that is being compared.
        {"AGREP_NO_FETCH": "1", "AGREP_NO_SEM_WORKER": "1", "HF_HUB_OFFLINE": "1", "DO_NOT_TRACK": "1"},
        "agrep --version",
        "agrep index",
        {EVERYTHING: f"agrep search {WORD} --json --max 10 --lexical"},
    ),
)
