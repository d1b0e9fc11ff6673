"""Ways of looking at a clip. Each is one small module."""
