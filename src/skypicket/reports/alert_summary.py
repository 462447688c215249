"""The figures from video, in words."""

from skypicket.records import Record


def describe_alerts(field: Record) -> str:
    """`field` must cover some time."""
    flights = "Flights that raised an alert: {alerted} of {flights}, and {alerted_within_a_second} within a second"
    false = (
        "False alerts: {false_alerts} in {minutes:.1f} minutes of video, which with 95% confidence is under "
        "{false_alerts_per_hour_bound:.1f} an hour."
    )
    median = " (median {seconds_to_alert:.2f} s)" if field["alerted"] else ""
    return (f"{flights}{median}. {false}" if field["flights"] else false).format(**field, minutes=field["hours"] * 60)
