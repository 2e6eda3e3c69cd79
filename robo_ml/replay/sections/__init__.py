"""What each pipeline adds to the tables and the report of a replay."""
