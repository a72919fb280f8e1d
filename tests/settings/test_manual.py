import re
from pathlib import Path

import pytest

from coral_tui.settings import PRICE_FIELDS, RESET_FIELDS, ResetSettings
from coral_tui.settings.reading import parse_settings

MANUAL = Path(__file__).parents[2] / "docs/settings.md"


@pytest.mark.parametrize("field", RESET_FIELDS, ids=lambda field: field.key)
def test_the_manual_lists_each_reset_setting(field):
    default = field.show(getattr(ResetSettings(), field.key))
    assert f"| `{field.key}` | {default} | {field.help} |" in MANUAL.read_text()


@pytest.mark.parametrize("field", PRICE_FIELDS, ids=lambda field: field.key)
def test_the_manual_lists_each_price_setting(field):
    assert f"| `{field.key}` | {field.help} |" in MANUAL.read_text()


def test_the_manuals_examples_load():
    examples = "".join(re.findall(r"```toml\n(.*?)```", MANUAL.read_text(), re.DOTALL))
    settings = parse_settings(examples, MANUAL)
    assert settings.for_team("overnight").auto
    assert settings.prices["house-model-2.1"].cache_read == 0.15
