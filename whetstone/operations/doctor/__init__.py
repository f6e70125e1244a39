"""`whetstone doctor`. It repairs nothing, and works when the services do not."""
