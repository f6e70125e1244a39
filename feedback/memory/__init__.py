"""What grades teach within seconds: passages to lift or sink for similar questions, and answers to offer."""
