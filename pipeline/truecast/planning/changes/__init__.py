"""A planner's file of changes, each for some series on some dates: overrides, or another plan."""
