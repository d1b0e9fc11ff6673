"""Options in, one library call, results out. Commands import the library only when they run."""
