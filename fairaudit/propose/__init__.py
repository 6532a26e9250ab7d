"""What FairAudit proposes: the defaults of a question, doubts about the data, and their mends."""
