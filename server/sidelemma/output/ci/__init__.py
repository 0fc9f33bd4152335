"""A run's results in the forms that CI reads. All are made from its JSON, so shards can merge."""
