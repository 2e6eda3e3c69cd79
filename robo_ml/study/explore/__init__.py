"""`robo-ml explore`: the surfaces in unlabelled bags, and what goes with trouble."""
