"""Every trait in every unit, on one error budget."""
