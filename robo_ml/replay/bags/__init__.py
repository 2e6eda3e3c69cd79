"""Find bags and read them, in every form that people have them. Bags are only ever opened for reading."""
