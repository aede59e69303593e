"""`World`, and the parts that it holds: its clock, entities, scheduler, queries and snapshots."""
