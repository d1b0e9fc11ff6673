"""Times swashplate beside peers and plain baselines, on seeded simulated inputs."""
