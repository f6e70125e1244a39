"""Sign-in, the admin site, rate limits and security headers."""
