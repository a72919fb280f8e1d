"""The stand-in model server. Its replies are scripted, and its token counts and cache are a model."""
