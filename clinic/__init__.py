"""What a person can do. Every operation takes the actor first, checks their right and audits the act."""
