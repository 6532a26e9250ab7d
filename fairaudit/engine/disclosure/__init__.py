"""What outsiders must not see: figures about a few people, and those from which they could be worked out."""
