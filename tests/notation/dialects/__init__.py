"""Each dialect against a twin that shares no code with symdice and rolls one die at a time."""
