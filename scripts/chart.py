"""Draws docs/speed.svg from the ratios in docs/performance.md."""

import argparse
import math
import re
from html import escape
from pathlib import Path

DOCS = Path(__file__).parent.parent / "docs"

# Each bar's label, its peer, and the first cell of its row in a table with a column "Ratio".
GROUPS = {
    "Kernels, against GPU libraries": [
        ("Sum", "CUB", "`reduce`"),
        ("Scan", "CUB", "`scan`"),
        ("Compaction", "CUB", "`compact`"),
        ("Histogram", "CUB", "`histogram`"),
        ("Sort of keys", "CUB", "`sort/keys`"),
        ("Sort of 64-bit keys", "CUB", "`sort/keys-64`"),
        ("Sort of pairs", "CUB", "`sort/pairs`"),
        ("Sparse product, stencil in DIA", "cuSPARSE CSR", "`spmv/7pt/auto`"),
        ("Sparse product, power-law graph", "cuSPARSE", "`spmv/rmat/auto`"),
        ("Sparse square, stencil", "cuSPARSE", "`spgemm`"),
        ("CG", "CuPy", "`cg/192`"),
        ("GMRES(30)", "CuPy", "`gmres/192`"),
        ("Building ILU(0)", "cuSPARSE", "`ilu/setup`"),
        ("Applying ILU(0)", "cuSPARSE", "`ilu/apply`"),
        ("Tridiagonal system", "cuSPARSE", "`tridiagonal/pivoted`"),
        ("GF(2) product", "cuBLAS int8", "`bits/gf2`"),
        ("Reaction and diffusion", "Lattice Microbes †", "`lattice/dense`"),
    ],
    "Whole sparse solves, with no settings": [
        ("Tetrahedral mesh", "cuDSS", "tetrahedra"),
        ("Elasticity", "cuDSS", "elasticity"),
        ("Oil reservoir", "cuDSS", "reservoir"),
        ("Swirling flow", "cuDSS", "swirl"),
        ("Circuit", "cuDSS", "circuit"),
        ("Helmholtz", "cuDSS", "helmholtz"),
        ("Stokes", "cuDSS", "stokes"),
        ("Thin plate", "cuDSS", "plate"),
    ],
    "Factoring new values": [
        ("Circuit", "cuDSS", "circuit refactored"),
        ("Elasticity", "cuDSS", "elasticity refactored"),
        ("Thin plate", "cuDSS", "plate refactored"),
        ("Wide band", "cuDSS", "`banded/k200` in cuDSS"),
        ("Band with singular partitions", "cuDSS", "`banded/exchanged` in cuDSS"),
    ],
    "Against CPU libraries": [
        ("bzip2 compression", "lbzip2, 16 cores", "`bzip2/compress`"),
        ("GF(2) echelon form", "M4RI, 1 core", "`bits/echelon`"),
        ("Wide band", "LAPACK", "`banded/k200`"),
    ],
}
ENDINGS = {"`refactor`": " refactored", "Band": " in cuDSS"}
WIDTH, LINE, PARITY, DOUBLING = 860, 20, 470, 48
TICKS = [0.5, 1, 2, 5, 10, 20, 50, 100]


def ratios(markdown: str) -> dict[str, str]:
    """The ratio in each row, by its first cell. In a table that repeats another's rows, that name gets an ending."""
    found: dict[str, str] = {}
    for table in re.findall(r"(?:^\|.*\n)+", markdown, flags=re.MULTILINE):
        heading, _, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines())
        ending = "".join(ENDINGS.get(title, "") for title in heading)
        if "Ratio" in heading:
            found |= {row[0] + ending: row[heading.index("Ratio")] for row in rows}
    return found


def place(ratio: float) -> float:
    """The horizontal position of a ratio."""
    return round(PARITY + DOUBLING * math.log2(ratio), 1)


def text(x: float, line: float, words: str, style: str = "") -> str:
    """Words on a line of the chart, which counts from the top."""
    return f'<text x="{x:g}" y="{line * LINE:g}"{style}>{escape(words)}</text>'


def bar(line: int, label: str, peer: str, ratio: str) -> list[str]:
    """A loss runs to the left of parity, in another colour."""
    left, right = sorted([PARITY, place(float(ratio))])
    colour = "#2a6fb0" if float(ratio) >= 1 else "#d9731a"
    return [
        text(24, line, label),
        text(270, line, peer, ' fill="#666"'),
        f'<rect x="{left:g}" y="{line * LINE - 12}" width="{right - left:.1f}" height="14" fill="{colour}"/>',
        text(right + 6, line, ratio),
    ]


def chart(measured: dict[str, str]) -> str:
    """The whole picture."""
    marks, line = [], 0
    for title, rows in GROUPS.items():
        line += 1
        marks.append(text(12, line, title, ' font-weight="bold"'))
        for label, peer, name in rows:
            line += 1
            marks += bar(line, label, peer, measured[name])
    axis = [text(PARITY, line + 2.2, "The peer's time over lanework's, on a logarithmic scale", ' fill="#666"')]
    for tick in TICKS:
        colour = "#222" if tick == 1 else "#e2e2e2"
        axis.append(f'<path d="M{place(tick):g} {LINE}V{line * LINE + 8}" stroke="{colour}"/>')
        axis.append(text(place(tick), line + 1.2, f"{tick}", ' text-anchor="middle" fill="#666"'))
    size = f'width="{WIDTH}" height="{(line + 3) * LINE}"'
    start = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13" fill="#222">'
    return "\n".join([start, f'<rect {size} fill="#fff"/>', *axis, *marks, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="fail if the chart is stale, and write nothing")
    picture, path = chart(ratios((DOCS / "performance.md").read_text(encoding="utf-8"))), DOCS / "speed.svg"
    if not parser.parse_args().check:
        path.write_text(picture, encoding="utf-8")
    elif path.read_text(encoding="utf-8") != picture:
        raise SystemExit("docs/speed.svg is stale; run scripts/chart.py")


if __name__ == "__main__":
    main()
