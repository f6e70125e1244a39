"""The pages: views, their forms, and presenters that shape stored values for templates."""
