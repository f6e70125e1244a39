"""`whetstone up`: the web server, the worker and the scheduler, kept alive together."""
