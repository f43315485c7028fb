"""Reruns the benchmarks and rewrites their tables in docs/performance.md.

The page says what to run. What a script prints replaces the lines between two such marks:

    <!-- benchmark NAME: SCRIPT ARGUMENTS -->
    <!-- end -->
"""

import argparse
import re
import shlex
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
_TABLE = re.compile(r"<!-- benchmark (\S+): ([^\n]+) -->\n(.*?)<!-- end -->", re.DOTALL)
_LONGEST_SECONDS = 4 * 3600


def tables(page: Path) -> dict[str, re.Match[str]]:
    return {table[1]: table for table in _TABLE.finditer(page.read_text("utf-8"))}


def rewrite(page: Path, name: str, text: str) -> None:
    table = tables(page)[name]
    before, after = table.string[: table.start(3)], table.string[table.end(3) :]
    page.write_text(f"{before}\n{text.strip()}\n\n{after}", "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="by default all")
    parser.add_argument("--page", type=Path, default=HERE.parent / "docs" / "performance.md")
    options = parser.parse_args()

    known = tables(options.page)
    if unknown := set(options.names) - set(known):
        parser.error(f"no benchmark is called {min(unknown)}. There are {', '.join(known)}.")
    for name in options.names or known:
        print(f"{name}: {known[name][2]}", flush=True)
        script, *arguments = shlex.split(known[name][2])
        done = subprocess.run(
            [sys.executable, HERE / script, *arguments],
            cwd=HERE.parent,
            stdout=subprocess.PIPE,
            text=True,
            check=True,
            timeout=_LONGEST_SECONDS,
        )
        rewrite(options.page, name, done.stdout)


if __name__ == "__main__":
    main()
