"""The Model Context Protocol server: the agent's tools, and whole jobs, for any client."""
