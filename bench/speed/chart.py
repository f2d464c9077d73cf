"""Draws docs/images/speed.svg from the table beside mem0 in docs/measurements.md."""

from html import escape
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"
COLOURS = ["#1f7a5c", "#8a8f98", "#c3c7ce"]
WIDTH, LEFT, LONGEST, BAR, GAP, TOP = 720, 250, 400, 14, 18, 48


def read_table() -> list[list[str]]:
    text = (DOCS / "measurements.md").read_text(encoding="utf-8")
    lines = text[text.index("| | Retentio |") :].split("\n\n")[0].splitlines()
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines if "---" not in line]


def label(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'


def bar(x: float, y: float, width: float, colour: str) -> str:
    return f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.1f}" height="{BAR - 2}" fill="{colour}"/>'


def main() -> None:
    (_, *names), *rows = read_table()
    shapes = [label(LEFT - 12, 26, "Shorter is better", "end")]
    for place, (name, colour) in enumerate(zip(names, COLOURS, strict=True)):
        x = LEFT + (0, 100, 260)[place]
        shapes += [bar(x, 16, 12, colour), label(x + 18, 26, name)]
    y = TOP
    for figure, *cells in rows:
        numbers = [cell.split()[0] for cell in cells]
        values = [float(number.replace(",", "")) for number in numbers]
        shapes.append(label(LEFT - 12, y + 1.8 * BAR, figure, "end"))
        for number, value, colour in zip(numbers, values, COLOURS, strict=True):
            width = LONGEST * value / max(values)
            shapes += [bar(LEFT, y, width, colour), label(LEFT + width + 6, y + BAR - 4, number)]
            y += BAR
        y += GAP
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {y}" width="{WIDTH}"'
    page = [f'{opening} font-family="sans-serif" font-size="12">', '<rect width="100%" height="100%" fill="#fff"/>']
    (DOCS / "images/speed.svg").write_text("\n".join([*page, *shapes, "</svg>\n"]), encoding="utf-8")


if __name__ == "__main__":
    main()
