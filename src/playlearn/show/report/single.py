"""The page about one run, and the short form of it that a notebook shows."""

from playlearn.core.errors import command
from playlearn.runs.skills import read_skills
from playlearn.show.diagnosis import Finding
from playlearn.show.dossier import Dossier
from playlearn.show.report import curves, insides
from playlearn.show.report.insides import Bar
from playlearn.show.report.rendering import data_uri, duration, number, render
from playlearn.show.report.repeat import repeat_command
from playlearn.show.report.verdict import verdict

_ACTIVITIES = {
    "starting": "Starting up",
    "game": "Waiting for the game",
    "acting": "Choosing actions",
    "learning": "Learning",
    "evaluating": "Evaluating",
    "logging": "Logging",
    "saving": "Saving",
}


def run_page(run: Dossier, findings: list[Finding]) -> str:
    config, policy = run.config, run.policy
    scores = (curves.score_chart(run, axis) for axis in curves.SCORE_TITLES)
    groups = {
        "Score": list(filter(None, scores)),
        "Training": curves.learning_charts(run),
        "Are its values true?": curves.value_charts(run),
    }
    pictured = bool(policy and policy.sight.has_picture)
    return render(
        "run.html",
        title=run.name,
        tags=[config.game.name, config.algo.upper(), config.obs, f"seed {config.seed}"]
        if config
        else [],
        verdict=verdict(run),
        figures=_figures(run),
        clip=_clip(run),
        failure=None if run.result else run.failure,
        findings=findings,
        chart_groups={title: charts for title, charts in groups.items() if charts},
        players=_players(run),
        view=policy and insides.view(run, policy),
        weights=policy and insides.first_layer(policy),
        attention=policy and insides.attention(run, policy),
        times=_times(run),
        crashes=run.crashes,
        watch=command("watch", run.path),
        repeat=config and repeat_command(config, pictured),
    )


def inline_summary(run: Dossier) -> str:
    chart = curves.score_chart(run, "env_steps")
    return render("inline.html", verdict=verdict(run), clip=_clip(run), curve=chart)


def _clip(run: Dossier) -> str | None:
    return data_uri(run.folder.clip.read_bytes(), "webp") if run.folder.clip.exists() else None


def _figures(run: Dossier) -> dict[str, str]:
    figures = {}
    if run.score is not None:
        figures["Score" if run.result else "Latest score"] = number(run.score)
    if run.result and run.result.scores.win_rate is not None:
        figures["Won"] = f"{run.result.scores.win_rate:.0%}"
    if run.env_steps:
        figures |= {"Steps": f"{run.env_steps:,}", "Time": duration(run.seconds)}
    return figures


def _players(run: Dossier) -> list[Bar]:
    """From the best down, each with what its score rests on."""
    rows = {
        f"{name.capitalize()}, from step {skill.env_steps:,}": skill.scores
        for name, skill in reversed(read_skills(run.folder).items())
    }
    if run.baselines:
        rows |= {"Random play": run.baselines.random, "Doing nothing": run.baselines.idle}
    means = [scores.mean for scores in rows.values()]
    low, high = min([0, *means]), max(means, default=0)
    return [
        Bar(
            label,
            (scores.mean - low) / (high - low or 1),
            number(scores.mean),
            str(scores).partition(" over ")[2],
        )
        for label, scores in rows.items()
    ]


def _times(run: Dossier) -> list[Bar]:
    total = sum(run.times.values()) or 1
    return [
        Bar(_ACTIVITIES.get(name, name), seconds / total, duration(seconds))
        for name, seconds in sorted(run.times.items(), key=lambda each: -each[1])
    ]
