"""Every public call at large sizes: `calls` lists them, and `running` makes them where a crash does no harm."""
