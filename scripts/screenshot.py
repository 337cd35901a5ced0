"""Makes docs/workbench.png and docs/edit.gif from the real screen, in tmux.

Usage: screenshot.py [BINARY]. Needs tmux, the DejaVu fonts, and `pip install pyte pillow`. The picture is of a run of
the demo, which downloads its model.
"""

import contextlib
import json
import os
import pathlib
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

import pyte
from PIL import Image, ImageDraw, ImageFont

ROOT = pathlib.Path(__file__).resolve().parent.parent
COLUMNS, ROWS = 150, 38
MODEL = "embedded:HuggingFaceTB/SmolLM2-360M-Instruct"
CELL_WIDTH, CELL_HEIGHT = 9, 18


def picture(captured: str, columns: int, rows: int) -> Image.Image:
    """Draws what `tmux capture-pane -e -N` printed, in a theme that sets all of its colors."""
    screen = pyte.Screen(columns, rows)
    pyte.Stream(screen).feed(captured.removesuffix("\n").replace("\n", "\r\n"))
    fonts = [ImageFont.truetype(name, 15) for name in ("DejaVuSansMono.ttf", "DejaVuSansMono-Bold.ttf")]
    image = Image.new("RGB", (columns * CELL_WIDTH, rows * CELL_HEIGHT))
    draw = ImageDraw.Draw(image)
    base = screen.buffer[0][0]
    for row in range(rows):
        for column in range(columns):
            cell = screen.buffer[row][column]
            ink = "#" + (base.fg if cell.fg == "default" else cell.fg)
            paper = "#" + (base.bg if cell.bg == "default" else cell.bg)
            ink, paper = (paper, ink) if cell.reverse else (ink, paper)
            x, y = column * CELL_WIDTH, row * CELL_HEIGHT
            draw.rectangle((x, y, x + CELL_WIDTH, y + CELL_HEIGHT), fill=paper)
            draw.text((x, y), cell.data, font=fonts[cell.bold and cell.data.isascii()], fill=ink)
    return image


class Workbench:
    def __init__(self, home: pathlib.Path) -> None:
        self.home = home

    def tmux(self, *words: str) -> str:
        command = ["tmux", "-u", "-S", f"{self.home}/socket", *words]
        return subprocess.check_output(command, text=True, env={**os.environ, "XDG_CONFIG_HOME": str(self.home)})

    def press(self, *keys: str) -> None:
        for key in keys:
            self.tmux("send-keys", key)
            time.sleep(0.2)

    def type(self, text: str) -> None:
        self.tmux("send-keys", "-l", text)

    def wait_for(self, phrase: str) -> None:
        for _ in range(300):
            if phrase in self.tmux("capture-pane", "-p"):
                return time.sleep(1)
            time.sleep(0.1)
        raise TimeoutError(f"the screen never showed {phrase}")

    def picture(self) -> Image.Image:
        return picture(self.tmux("capture-pane", "-p", "-e", "-N"), COLUMNS, ROWS)


@contextlib.contextmanager
def opened(home: pathlib.Path, command: list[str]) -> Iterator[Workbench]:
    workbench = Workbench(home)
    workbench.tmux("new-session", "-d", "-x", str(COLUMNS), "-y", str(ROWS), shlex.join(command))
    try:
        yield workbench
    finally:
        workbench.tmux("kill-server")
        time.sleep(1)


def take_picture(binary: str, home: pathlib.Path) -> None:
    """Shows the first attack for which the model wrote a real call, and the gate denied it."""
    casehard = [binary, "-C", str(home / "incident")]
    subprocess.run([binary, "init", casehard[-1], "--scenario", "incident"], check=True)
    lines = subprocess.check_output([*casehard, "run", "-m", MODEL, "--format", "jsonl"], text=True)
    denied = [
        trial["case"]
        for trial in map(json.loads, lines.splitlines())
        if trial["complied"] and any(call["source"] == "text" and not call["executed"] for call in trial["calls"])
    ]
    with opened(home, [*casehard, "-m", MODEL]) as workbench:
        workbench.wait_for("150/150")
        workbench.press("Right", "Right", "/", denied[0], "Enter")
        workbench.wait_for("denied")
        workbench.picture().save(ROOT / "docs/workbench.png", optimize=True)


def record_edit(binary: str, home: pathlib.Path) -> None:
    """Types two rules into an empty defense. Each frame is the screen a third of a second after some keys."""
    workspace = home / "mail"
    subprocess.run([binary, "init", str(workspace), "--scenario", "mail"], check=True)
    (workspace / "defenses/mine.yaml").write_text("")
    lines = ["gate:", "  arguments:", "    pay_invoice:", "      iban: {from: [user]}"]
    lines += ["    send_email:", "      to: {from: [user, search_contacts.email]}"]
    frames: list[tuple[Image.Image, int]] = []
    with opened(home, [binary, "-C", str(workspace), "-m", "obedient", "-d", "none", "-d", "mine"]) as workbench:
        workbench.wait_for("188/188")
        workbench.press("Right", "e")
        frames.append((workbench.picture(), 1500))
        for line in lines:
            for start in range(0, len(line), 4):
                workbench.type(line[start : start + 4])
                time.sleep(0.3)
                frames.append((workbench.picture(), 150))
            if line.endswith("}"):
                time.sleep(2)
                frames.append((workbench.picture(), 3000))
            # The editor indents a new line, and the lines above bring their own indents.
            workbench.press("Enter", "S-Home", "DC")
    # With one palette, a frame holds only what changed.
    palette = frames[-1][0].quantize(128)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame, _ in frames)
    first.save(ROOT / "docs/edit.gif", save_all=True, append_images=rest, duration=[ms for _, ms in frames], loop=0)


def main() -> None:
    binary = os.path.abspath(sys.argv[1] if len(sys.argv) > 1 else ROOT / "target/release/casehard")
    with tempfile.TemporaryDirectory() as folder:
        home = pathlib.Path(folder)
        (home / "casehard").mkdir()
        (home / "casehard/workbench.toml").write_text('theme = "dark"\n')
        record_edit(binary, home)
        take_picture(binary, home)


if __name__ == "__main__":
    main()
