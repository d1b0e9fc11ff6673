"""What a user may say about a recording."""

from swashplate.io.options import FileOptions


class ReadOptions(FileOptions, total=False):
    """The options of a file, and what it cannot know: the sensor's sensitivity and the shaft's speed."""

    sensitivity: str
    rpm: float
    tachometer: str
