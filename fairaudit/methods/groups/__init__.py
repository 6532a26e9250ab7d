"""Find subgroups that were treated worse, by mining association rules and filtering them by regression."""
