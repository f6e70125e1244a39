"""What the pages, the API, the chat API and the command all say about an answer."""
