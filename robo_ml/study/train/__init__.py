"""`robo-ml train`: compare supervised models on labelled bags, and install the best in a state folder."""
