"""What FairAudit proposes: the defaults of a question, possible errors in the data, and their corrections."""
