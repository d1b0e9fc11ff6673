"""What swashplate is timed against. These run in the peers' Python, so none imports swashplate."""
