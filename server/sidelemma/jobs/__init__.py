"""One folder for each job, with all its logic. Its `job` module is the place to start reading."""
