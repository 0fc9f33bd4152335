"""Changes to a proof that may mend or shorten it. They are guesses, until they are certified."""
