"""Turns a true-colour `tmux capture-pane -e` into a page with one box for each cell. Used by capture.sh."""

import html
import re
import sys

FOREGROUND, BACKGROUND = "#d9dde7", "#171922"
BOLD, REVERSE, TEXT, FILL = 1, 7, 38, 48
ENDS = {22: BOLD, 27: REVERSE, 39: TEXT, 49: FILL}


def apply(codes, state):
    numbers = iter(int(code or 0) for code in codes.split(";"))
    for number in numbers:
        if number == 0:
            state.clear()
        elif number in ENDS:
            state.pop(ENDS[number], None)
        elif number in (TEXT, FILL):
            _, red, green, blue = (next(numbers) for _ in range(4))
            state[number] = f"rgb({red},{green},{blue})"
        else:
            state[number] = True


def cells(text, state):
    ink, paper = state.get(TEXT, FOREGROUND), state.get(FILL, BACKGROUND)
    if REVERSE in state:
        ink, paper = paper, ink
    style = f"color:{ink};background:{paper};font-weight:{700 if BOLD in state else 400}"
    return "".join(f'<span style="{style}">{html.escape(character)}</span>' for character in text)


def main():
    print(f"""<meta charset="utf-8"><style>
body {{ margin: 16px; background: {BACKGROUND}; font: 15px/18px "DejaVu Sans Mono"; white-space: pre }}
div {{ display: flex; height: 18px }} span {{ flex: none; width: 9px }}</style><body>""", end="")
    state = {}
    for line in sys.stdin.read().splitlines():
        print("<div>", end="")
        for place, piece in enumerate(re.split(r"\x1b\[([\d;]*)m", line)):
            if place % 2:
                apply(piece, state)
            else:
                print(cells(piece, state), end="")
        print("</div>", end="")


main()
