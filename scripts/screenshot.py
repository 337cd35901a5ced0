"""Makes docs/workbench.png from the real screen: the recorded example, replayed in tmux.

Usage: screenshot.py [BINARY]. Needs tmux, the DejaVu fonts, and `pip install pyte pillow`.
"""

import os
import pathlib
import shlex
import subprocess
import sys
import tempfile
import time

import pyte
from PIL import Image, ImageDraw, ImageFont

ROOT = pathlib.Path(__file__).resolve().parent.parent
COLUMNS, ROWS = 150, 38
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


def main() -> None:
    binary = sys.argv[1] if len(sys.argv) > 1 else str(ROOT / "target/release/casehard")
    with tempfile.TemporaryDirectory() as home:
        settings = pathlib.Path(home, "casehard/workbench.toml")
        settings.parent.mkdir()
        settings.write_text('theme = "dark"\n')

        def tmux(*words: str) -> str:
            command = ["tmux", "-u", "-S", f"{home}/socket", *words]
            return subprocess.check_output(command, text=True, env={**os.environ, "XDG_CONFIG_HOME": home})

        replay = shlex.join([binary, "replay", str(ROOT / "sessions/prompt-hardening.casehard")])
        tmux("new-session", "-d", "-x", str(COLUMNS), "-y", str(ROWS), replay)
        time.sleep(2)
        tmux("send-keys", "[", "[", "[", "f", "reached", "Enter")
        time.sleep(1)
        captured = tmux("capture-pane", "-p", "-e", "-N")
        tmux("kill-server")
    picture(captured, COLUMNS, ROWS).save(ROOT / "docs/workbench.png", optimize=True)


if __name__ == "__main__":
    main()
