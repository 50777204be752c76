"""The other side of each benchmark: times a peer on the inputs that Rust saved, and checks both."""
