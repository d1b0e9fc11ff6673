from .options import FileOptions as FileOptions
from .reading import looks_like_recording as looks_like_recording
from .reading import read_blocks as read_blocks
from .reading import read_cells as read_cells
from .reading import read_file as read_file
