"""From kept evidence to cited sentences, or an abstention."""
