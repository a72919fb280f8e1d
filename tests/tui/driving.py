"""Running the app as a person would, and reading what they would see."""

import asyncio
from contextlib import asynccontextmanager
from functools import wraps

from msgspec.structs import replace

from screenshots.scene import FLEET, SceneControls, scene_app, settle

SMALL, WIDE = (80, 24), (160, 40)


def in_event_loop(test):
    @wraps(test)
    def run(**fixtures):
        asyncio.run(test(**fixtures))

    return run


class Person:
    def __init__(self, pilot, controls):
        self.pilot, self.app, self.controls = pilot, pilot.app, controls

    async def press(self, *keys):
        await settle(self.pilot, *keys)

    async def publish(self, **changes):
        self.controls.publish(replace(self.controls.fleet, **changes))
        await settle(self.pilot)

    async def waits_for(self, phrase):
        async with asyncio.timeout(20):
            while phrase not in self.sees:
                await settle(self.pilot)

    @property
    def lines(self):
        return [strip.text for strip in self.app.screen._compositor.render_strips()]

    @property
    def sees(self):
        return "\n".join(self.lines)

    def row(self, name):
        return next(line for line in self.lines if f" {name} " in line)

    @property
    def selected(self):
        return next(line for line in self.lines if line.startswith("│▌")).split()[2]


@asynccontextmanager
async def running(controls=None, size=WIDE, **fleet):
    controls = controls or SceneControls(replace(FLEET, **fleet))
    async with scene_app(controls).run_test(size=size, notifications=True) as pilot:
        await settle(pilot)
        yield Person(pilot, controls)


def raising(error):
    def call(*_):
        raise error

    return call
