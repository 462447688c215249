"""Tune a bundle's alerts on val clips, as export does, and count them on the test clips.

python -m benchmarks.field BUNDLE CLIPS
"""

import argparse
import json
import shutil
import tempfile
from pathlib import Path

from skypicket.acceptance.field_trial import try_in_field
from skypicket.config.settings import DataSettings, FieldSettings
from skypicket.export.alert_tuning import with_tuned_alerts
from skypicket.models.trained import write_seen_images
from skypicket.runtime.bundle import Bundle


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bundle", type=Path, help="of a model that did not learn from the test clips")
    parser.add_argument("clips", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        copy = Bundle.open(shutil.copytree(arguments.bundle, Path(scratch, "bundle")))
        write_seen_images(copy.folder, [])
        bundle = with_tuned_alerts(copy.resealed(), arguments.clips, DataSettings())
        test = try_in_field(bundle, FieldSettings(clips=str(arguments.clips)), DataSettings(), Path(scratch)) or {}
    falsely = [alert["clip"] for alert in test.pop("worst_false_alerts", ())]
    val = bundle.lineage.get("alert_tuning", {}).get("val")
    print(json.dumps({"val": val, "test": test, "worst_false_alerts_in": falsely}))


if __name__ == "__main__":
    main()
