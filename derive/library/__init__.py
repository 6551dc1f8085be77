"""General lemmas, proved from the rules, that either paper or a user may cite."""
