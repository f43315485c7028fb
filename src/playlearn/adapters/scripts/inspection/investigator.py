"""The steps of an inspection, run in a worker process of its own."""

from pathlib import Path

from playlearn.adapters.scripts.config import config_from
from playlearn.adapters.scripts.inspection.ending import find_ending
from playlearn.adapters.scripts.inspection.findings import Finding, Findings
from playlearn.adapters.scripts.inspection.opening import Scene, find_opening
from playlearn.adapters.scripts.inspection.pace import choose_frame_skip
from playlearn.adapters.scripts.inspection.play_keys import (
    candidate_keys,
    choose_keys,
    one_side_only,
    uses_mouse_buttons,
)
from playlearn.adapters.scripts.inspection.samples import Episode, may_end_game, play_randomly
from playlearn.adapters.scripts.inspection.scoring import find_score
from playlearn.adapters.scripts.inspection.trials import TRIAL_FRAMES
from playlearn.adapters.scripts.keys import parse_action
from playlearn.adapters.scripts.session import Session
from playlearn.core.errors import UserError

_IDLE_START_FRAMES = 12
_LOCATION_REASONS = {
    "script": "Paths are relative to this file.",
    "workdir": "The game finds its files when started from here.",
    "folder": "The game reads files from here, outside its own folder.",
}


class Investigator:
    def __init__(self, location: dict[str, str], path: Path) -> None:
        self._location = location
        config = config_from({**location, "keys": ["space"], "score": "0"}, path)
        self._session = Session(config, may_end_game, draws=False, records=True)

    def run(self) -> Findings:
        session = self._session
        session.launch(0)
        session.require_running()
        # Only the files that this script loads: the folder may hold other games.
        code = "\n".join(
            Path(file).read_text(encoding="utf-8", errors="replace")
            for file in session.program.files
            if Path(file).is_file()
        )
        first, scene = find_opening(session, candidate_keys(code), uses_mouse_buttons(code))
        keys = choose_keys(session, first, scene)
        assert isinstance(keys.value, list)
        menu = frozenset(first.idle.tokens() - scene.idle.tokens(stop=TRIAL_FRAMES // 3))
        episodes = play_randomly(
            session,
            scene.start,
            [parse_action(name) for name in keys.value],
            menu if scene.start else frozenset(),
        )
        if not episodes:
            session.require_running()
            raise UserError("The script ends within a frame or two, so there is nothing to play.")
        score = find_score(episodes, code)

        fields = {
            name: Finding(value, _LOCATION_REASONS[name]) for name, value in self._location.items()
        }
        fields["keys"] = one_side_only(keys, score.contestant)
        fields["start"] = _start(scene)
        fields["score"] = score.finding
        fields["over"] = find_ending(episodes, str(score.finding.value), score.restarts, code)
        fields["frame_skip"] = choose_frame_skip(session, scene)
        if "random" not in code:
            reason = "The game has no randomness, so episodes begin with a pause of random length."
            fields["idle_start"] = Finding(_IDLE_START_FRAMES, reason)
        doubts = [finding.doubt for finding in fields.values() if finding.doubt]
        return Findings(fields, doubts + _crash_doubts(episodes))


def _start(scene: Scene) -> Finding:
    doubt = ""
    if not scene.steering or scene.invites:
        doubt = (
            "The game may still be in its menu after `start`. Look at `playlearn check`'s picture."
        )
    if not scene.start:
        return Finding(None, 'Play begins at once. For a menu: start = ["wait 3", "return"]', doubt)
    return Finding(list(scene.start), "Gets from launch to play. Waits are in frames.", doubt)


def _crash_doubts(episodes: list[Episode]) -> list[str]:
    errors = {episode.crash.splitlines()[-1] for episode in episodes if episode.crash}
    return [f"The game failed in random play: {error}" for error in sorted(errors)]
