"""OpenTelemetry traces, and the exports of services that store them."""
