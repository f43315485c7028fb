"""A client for AIBirds and Science Birds servers, which plays them as `slingshot` is played."""
