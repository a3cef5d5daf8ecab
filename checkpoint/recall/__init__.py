"""What reads: lineage, strength, ranking, budget and rendering."""
