"""Tables, samples and splits."""
