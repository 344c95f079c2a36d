"""What answers a service's calls: workers, limits, a log and metrics. It knows of no transport."""
