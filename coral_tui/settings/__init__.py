"""The settings file: what it may hold, reading it, and changing values in it."""

from coral_tui.settings.editing import save_agent, save_rules, save_setting
from coral_tui.settings.fields import PRICE_FIELDS, RESET_FIELDS, Field
from coral_tui.settings.model import (
    AgentSettings,
    HistorySettings,
    NoticeSettings,
    PriceOverride,
    ResetSettings,
    Settings,
    SettingsError,
)
from coral_tui.settings.names import check_agent_name
from coral_tui.settings.reading import load_settings
from coral_tui.settings.schema import MAX_RULES_CHARACTERS

__all__ = [
    "MAX_RULES_CHARACTERS",
    "PRICE_FIELDS",
    "RESET_FIELDS",
    "AgentSettings",
    "Field",
    "HistorySettings",
    "NoticeSettings",
    "PriceOverride",
    "ResetSettings",
    "Settings",
    "SettingsError",
    "check_agent_name",
    "load_settings",
    "save_agent",
    "save_rules",
    "save_setting",
]
