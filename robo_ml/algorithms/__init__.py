"""Learning methods: arrays in, arrays out. Nothing here knows of robots."""
