"""A Model Context Protocol server, over streamable HTTP."""
