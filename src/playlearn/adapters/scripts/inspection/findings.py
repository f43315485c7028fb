"""What inspection found, and the commented game.toml that says so."""

import json
import textwrap
from dataclasses import dataclass
from typing import NamedTuple


class Finding(NamedTuple):
    """A field's value and the reason for it. With no value only the reason is written."""

    value: str | int | list[str] | None
    reason: str
    doubt: str = ""


@dataclass
class Findings:
    fields: dict[str, Finding]
    doubts: list[str]


def as_toml(findings: Findings) -> str:
    lines = [
        "# Written by `playlearn inspect`. Edit it freely, and test it with `playlearn check`."
    ]
    for doubt in findings.doubts:
        lines += _comment(f"Unsure: {doubt}")
    for name, finding in findings.fields.items():
        lines += ["", *_comment(finding.reason)]
        if finding.value is not None:
            # JSON's strings, whole numbers and lists are also TOML's.
            lines.append(f"{name} = {json.dumps(finding.value, ensure_ascii=False)}")
    return "\n".join(lines) + "\n"


def _comment(text: str) -> list[str]:
    printable = "".join(character if character.isprintable() else " " for character in text)
    return [f"# {line}" for line in textwrap.wrap(printable, 96)]
