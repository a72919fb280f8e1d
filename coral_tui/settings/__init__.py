"""The settings file: what it may hold, reading it, and changing one value in it."""

from coral_tui.settings.editing import save_setting
from coral_tui.settings.fields import PRICE_FIELDS, RESET_FIELDS, Field
from coral_tui.settings.model import HistorySettings, PriceOverride, ResetSettings, Settings, SettingsError
from coral_tui.settings.reading import load_settings

__all__ = [
    "PRICE_FIELDS",
    "RESET_FIELDS",
    "Field",
    "HistorySettings",
    "PriceOverride",
    "ResetSettings",
    "Settings",
    "SettingsError",
    "load_settings",
    "save_setting",
]
