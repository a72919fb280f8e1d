"""The test rig: a private tmux server, a stand-in model server and drivers for the real CLIs."""
