"""Embedded PostgreSQL and Valkey: installed on demand, shared by every command, stopped by the last to leave."""
