"""Who may use the site: sign-in links, passwords and API tokens, on Django's own users."""
