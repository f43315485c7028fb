"""A finished run as a notebook shows it."""

from playlearn.runs.records import Run


class InlineRun(Run):
    def _repr_html_(self) -> str:
        from playlearn.show.dossier import Dossier
        from playlearn.show.report.single import inline_summary

        return inline_summary(Dossier(self.path))
