"""One module per screen. All but the fleet screen are imported on first use."""
