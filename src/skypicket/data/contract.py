"""The Great Expectations suite that a dataset must pass as a whole."""

import logging

import great_expectations as gx
import pandas as pd
from great_expectations import expectations as expect
from great_expectations.data_context.types.base import ProgressBarsConfig

from skypicket.config.settings import DataSettings
from skypicket.data.dataset import SPLITS, Dataset
from skypicket.data.findings import Finding
from skypicket.records import Record


def check_contract(
    dataset: Dataset, unusable: int, settings: DataSettings, for_training: bool
) -> tuple[list[Finding], Record]:
    """Findings for the broken expectations, and Great Expectations' own account of them all."""
    logging.getLogger("great_expectations").setLevel(logging.WARNING)
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    asset = context.data_sources.add_pandas("dataset").add_dataframe_asset("images")
    batch = asset.add_batch_definition_whole_dataframe("all").get_batch({"dataframe": _table(dataset, unusable)})
    expectations = _readable(len(dataset.frames) + unusable, unusable, settings) + (
        _trainable() if for_training else []
    )
    outcome = batch.validate(gx.ExpectationSuite("dataset", expectations))
    broken = sorted(result.expectation_config.meta["cure"] for result in outcome.results if not result.success)
    results = [
        {"expectation": result.expectation_config.type, "on": result.expectation_config.kwargs, "met": result.success}
        for result in outcome.results
    ]
    return [Finding("contract", message) for message in broken], {"results": results}


def _table(dataset: Dataset, unusable: int) -> pd.DataFrame:
    """One row per image found. Each split has a column of box counts, which is zero in the other splits' rows."""
    trained = {int(class_id) for frame in dataset.split("train") for class_id in frame.class_ids}
    rows = [
        {
            "usable": 1,
            f"{frame.split}_boxes": len(frame.class_ids),
            "untrained_boxes": sum(class_id not in trained for class_id in frame.class_ids),
        }
        for frame in dataset.frames
    ]
    columns = ["usable", "untrained_boxes", *(f"{split}_boxes" for split in SPLITS)]
    return pd.DataFrame(rows + [{"usable": 0}] * unusable, columns=columns).fillna(0).astype(int)


def _readable(found: int, unusable: int, settings: DataSettings) -> list[expect.Expectation]:
    # Column checks pass on an empty table, so the row count is checked too.
    return [
        expect.ExpectTableRowCountToBeBetween(
            min_value=1, meta={"cure": "No images were found. Check the folders that data.yaml names."}
        ),
        expect.ExpectColumnValuesToBeInSet(
            column="usable",
            value_set=[1],
            mostly=1 - settings.max_left_out,
            meta={
                "cure": f"{unusable} of {found} images are unusable, over the {settings.max_left_out:.0%} allowed. "
                "Mend the files listed, or raise data.max_left_out."
            },
        ),
    ]


def _trainable() -> list[expect.Expectation]:
    expectations = [
        expect.ExpectColumnSumToBeBetween(
            column="untrained_boxes",
            max_value=0,
            meta={"cure": "A class has boxes in val or test but none in train. Add training images of it."},
        ),
    ]
    return expectations + [
        expect.ExpectColumnSumToBeBetween(
            column=f"{split}_boxes",
            min_value=1,
            meta={
                "cure": f"The {split} split has no usable boxes. Train, val and test each need labelled images of "
                f"their own: name the folder under `{split}` in data.yaml."
            },
        )
        for split in SPLITS
    ]
