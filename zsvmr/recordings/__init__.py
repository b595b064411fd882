"""The wall clock: when a file began, which files are one recording, and which stretch of it is asked for."""
