"""What the store says of each agent. It is read again only when a file has changed."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from coral_tui.errors import CoralError
from coral_tui.settings import Settings
from coral_tui.store.agents import Member
from coral_tui.store.journal import Reset, latest_resets
from coral_tui.store.outbox import Delivery, waiting_deliveries
from coral_tui.store.state import open_state
from coral_tui.store.wakes import Wake, wakes_of
from coral_tui.supervisor.live_settings import file_stamp
from coral_tui.teams.board import Standing, board_path, standings
from coral_tui.teams.roster import Arrival, enrol


class Record(Struct, frozen=True):
    member: Member
    standing: Standing
    resets: Sequence[Reset] = ()  # newest first
    deliveries: Sequence[Delivery] = ()
    wakes: Sequence[Wake] = ()

    @property
    def open_reset(self) -> Reset | None:
        latest = self.resets[0] if self.resets else None
        return latest if latest and latest.is_open and latest.agent_key == self.member.key else None


class Records:
    def __init__(self, data_folder: Path) -> None:
        self.problem: str | None = None
        self._data_folder, self._state = data_folder, open_state(data_folder)
        self._records: dict[str, Record] = {}
        self._read_for: object = None

    def of(self, arrivals: list[Arrival], settings: Settings, now: float) -> dict[str, Record]:
        stamps = file_stamp(self._state.path), file_stamp(board_path(self._data_folder))
        if (arrivals, settings, stamps) != self._read_for:
            try:
                self._records = self._read(arrivals, settings, now) if arrivals else {}
                self._read_for, self.problem = (arrivals, settings, stamps), None
            except CoralError as error:
                self._records = {
                    each.key: self._records.get(each.key) or _unrecorded(each) for each in arrivals
                }
                self._read_for, self.problem = None, str(error)
        return self._records

    def _read(self, arrivals: list[Arrival], settings: Settings, now: float) -> dict[str, Record]:
        members = enrol(self._state, arrivals, settings, now)
        on_board = standings(self._data_folder, list(members.values()))
        deliveries = waiting_deliveries(self._state)
        return {
            arrival.key: Record(
                members[arrival.key],
                on_board[arrival.key],
                latest_resets(self._state, arrival.key, arrival.session_id),
                [delivery for delivery in deliveries if delivery.agent_key == arrival.key],
                wakes_of(self._state, members[arrival.key]),
            )
            for arrival in arrivals
        }


def _unrecorded(arrival: Arrival) -> Record:
    """Enough to show an agent while the store is broken."""
    return Record(Member(arrival.key, next(arrival.names()), arrival.session_name, 0), Standing())
