"""Redraw the pictures in this folder from simulated agents: python -m screenshots.generate"""

import asyncio
import os
import time
from pathlib import Path

from screenshots.scene import scene_app, settle

# Name: terminal size, theme, keys to press.
PICTURES = {
    "main": ((132, 36), "coral-dark", "jj"),
    "light": ((132, 36), "coral-light", "jj"),
    "small": ((80, 24), "coral-dark", "jjvv"),
    "reset": ((80, 24), "coral-dark", [*"jjr", "left"]),
    "preview": ((132, 30), "coral-dark", "jjp"),
    "board": ((132, 30), "coral-dark", "b"),
    "activity": ((80, 24), "coral-dark", "l"),
    "search": ((80, 24), "coral-dark", "jjhrefund retry"),
}


async def draw(size, theme, keys):
    app = scene_app(theme=theme)
    async with app.run_test(size=size) as pilot:
        await settle(pilot, *keys)
        return app.export_screenshot()


if __name__ == "__main__":
    os.environ["TZ"] = "UTC"
    time.tzset()
    for name, picture in PICTURES.items():
        path = Path(__file__).with_name(f"{name}.svg")
        path.write_text(asyncio.run(draw(*picture)), encoding="utf-8")
        print(path)
