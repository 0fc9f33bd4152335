"""What all jobs share: settings, the context, models, stored results, and handing over changes."""
