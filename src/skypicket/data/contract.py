"""The Great Expectations suite that a dataset must pass as a whole, with the user's own expectations."""

import logging
from collections.abc import Iterator
from typing import Any

import great_expectations as gx
import numpy as np
import pandas as pd
from great_expectations import expectations as expect
from great_expectations.data_context.types.base import ProgressBarsConfig
from great_expectations.expectations.expectation_configuration import ExpectationConfiguration

from skypicket.config.parsing import parse_yaml
from skypicket.config.settings import DataSettings
from skypicket.data.dataset import SPLITS, Dataset
from skypicket.data.findings import Finding, RefusalError
from skypicket.data.tree import Tree
from skypicket.records import Record
from skypicket.runtime.errors import SkypicketError

EXPECTATIONS = ("expectations.yaml", "expectations.yml")
USER_TABLES = ("images", "boxes")
MOST_NAMED = 3


def check_contract(
    dataset: Dataset, tree: Tree, usable: int, unusable: int, settings: DataSettings, for_training: bool
) -> tuple[list[Finding], Record]:
    """Findings for the broken expectations, and Great Expectations' own account of them all."""
    logging.getLogger("great_expectations").setLevel(logging.CRITICAL)
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    source, tables = context.data_sources.add_pandas("dataset"), _tables(dataset, usable, unusable)
    suites = {  # by table and folder
        ("found", ""): _readable(usable + unusable, unusable, settings),
        ("images", ""): list(_trainable(dataset)) if for_training and usable else [],
    }
    for file, table, expectation in _users_own(tree):
        suites.setdefault((table, tree.scope(file)), []).append(expectation)
    findings, results = [], []
    for number, ((table, folder), suite) in enumerate(suites.items()):
        rows = tables[table]
        rows = rows[rows["path"].str.startswith(f"{_as_utf8(folder)}/")] if folder and len(rows) else rows
        batch = source.add_dataframe_asset(str(number)).add_batch_definition_whole_dataframe("all")
        outcome = batch.get_batch({"dataframe": rows}).validate(
            gx.ExpectationSuite(table, suite), result_format="SUMMARY"
        )
        for result in outcome.results:
            config = result.expectation_config
            on = {key: value for key, value in config.to_json_dict()["kwargs"].items() if key != "batch_id"}
            where = f"{table} in {_as_utf8(folder)}" if folder else table
            results.append({"table": where, "expectation": config.type, "on": on, "met": bool(result.success)})
            if not result.success:
                own = f"{config.type} with {on} is not met by `{table}`: {_what_was_seen(result.result, rows)}."
                findings.append(Finding("contract", config.meta.get("cure", own), config.meta.get("file")))
    return sorted(findings, key=str), {"results": sorted(results, key=str)}


def _what_was_seen(result: Record, rows: pd.DataFrame) -> str:
    said = [f"{key} is {result[key]}" for key in ("observed_value", "unexpected_count") if result.get(key) is not None]
    if missing := result.get("partial_missing_list"):
        said.append(f"it lacks {missing}")
    if "path" in rows and (indices := result.get("partial_unexpected_index_list")):
        said.append(f"as in {', '.join(rows['path'][indices].unique()[:MOST_NAMED])}")
    return ", ".join(said) or f"check the column's name and type, as its columns are {[*rows]}"


def _as_utf8(path: str) -> str:
    """All that pandas holds."""
    return path.encode(errors="replace").decode()


def _tables(dataset: Dataset, usable: int, unusable: int) -> dict[str, pd.DataFrame]:
    frames, trained = dataset.frames, dataset.labelled_in(dataset.split("train"))
    columns = ("split", "width", "height", "group", "brightness")
    images = pd.DataFrame({column: [getattr(frame, column) for frame in frames] for column in columns})
    images["path"] = [_as_utf8(frame.path) for frame in frames]
    images["boxes"] = np.array([len(frame.xyxy) for frame in frames], int)
    images["untrained_boxes"] = [
        sum(dataset.classes[each] not in trained for each in frame.class_ids) for frame in frames
    ]
    for split in SPLITS:
        images[f"{split}_boxes"] = images["boxes"] * (images["split"] == split)
    for column, values in dataset.tags.items():
        images[f"tag_{column}"] = [values.get(frame.path) for frame in frames]
    boxes = images.loc[images.index.repeat(images["boxes"]), ["path", "split"]].reset_index(drop=True)
    boxes["class"] = [dataset.classes[each] for frame in frames for each in frame.class_ids]
    xyxy = np.vstack([np.empty((0, 4)), *(frame.xyxy for frame in frames)])
    boxes[["left", "top", "width", "height"]] = np.hstack([xyxy[:, :2], xyxy[:, 2:] - xyxy[:, :2]])
    return {"found": pd.DataFrame({"usable": [1] * usable + [0] * unusable}), "images": images, "boxes": boxes}


def _readable(found: int, unusable: int, settings: DataSettings) -> list[expect.Expectation]:
    none = (
        "No labelled images were found. The labels must be YOLO, Pascal VOC, COCO, CVAT XML or per-frame video labels."
    )
    too_many = (
        f"{unusable} of {found} images are unusable, over the {settings.max_left_out:.0%} allowed. "
        "Mend the files listed, or raise data.max_left_out."
    )
    # Column checks pass on an empty table, so the row count is checked too.
    return [
        expect.ExpectTableRowCountToBeBetween(min_value=1, meta={"cure": none}),
        expect.ExpectColumnValuesToBeInSet(
            column="usable", value_set=[1], mostly=1 - settings.max_left_out, meta={"cure": too_many}
        ),
    ]


def _trainable(dataset: Dataset) -> Iterator[expect.Expectation]:
    untrained = sorted(dataset.labelled_in(dataset.frames) - dataset.labelled_in(dataset.split("train")))
    cure = f"{untrained} have boxes in val or test but none in train. Add training images, or set data.drop."
    yield expect.ExpectColumnSumToBeBetween(column="untrained_boxes", max_value=0, meta={"cure": cure})
    for split in SPLITS:
        cure = f"The {split} split has no usable boxes. At least three unrelated labelled images or clips are needed."
        yield expect.ExpectColumnSumToBeBetween(column=f"{split}_boxes", min_value=1, meta={"cure": cure})


def _users_own(tree: Tree) -> Iterator[tuple[str, str, expect.Expectation]]:
    for file in (name for name in tree.files if name.rpartition("/")[2].lower() in EXPECTATIONS):
        try:
            suites: Any = parse_yaml(tree.files[file], "It") or {}
            if not isinstance(suites, dict) or suites.keys() - {*USER_TABLES}:
                raise ValueError("it should list expectations under `images` and `boxes`")
            for table, entries in suites.items():
                for entry in entries or ():
                    kwargs = {key: value for key, value in entry.items() if key not in ("type", "meta")}
                    if kwargs.keys() & {"row_condition", "condition_parser"}:  # pandas would evaluate it as code
                        raise ValueError("row_condition is not supported")
                    configuration = ExpectationConfiguration(entry["type"], kwargs, meta={"file": file})
                    yield file, table, configuration.to_domain_obj()
        except (
            SkypicketError,
            gx.exceptions.GreatExpectationsError,
            ValueError,
            KeyError,
            TypeError,
            AttributeError,
        ) as error:
            cause = " ".join(str(error).split()).rstrip(".")
            raise RefusalError(
                "contract", f"It cannot be used ({cause}). Each entry needs a `type` and its arguments.", file
            ) from error
