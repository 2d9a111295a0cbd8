"""The probe's process."""

from sparring.core.conformance.probe import serve

serve()
