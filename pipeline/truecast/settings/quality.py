from truecast.settings.base import Section


class QualitySettings(Section):
    """What counts as bad data."""
