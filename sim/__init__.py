"""The society: its state, rules, referee and weekly clock."""
