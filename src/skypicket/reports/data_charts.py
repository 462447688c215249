"""Charts of a dataset."""

import numpy as np

from skypicket.data.dataset import SPLITS, Dataset
from skypicket.data.geometry import SMALL_BOX_PX, box_shares
from skypicket.reports.drawing import NEUTRAL, drawing, label

MOST_CLASSES = 20
USUAL_INPUT = 640


def class_chart(dataset: Dataset) -> str:
    counts = np.zeros((len(SPLITS), len(dataset.classes)), int)
    for frame in dataset.frames:
        np.add.at(counts[SPLITS.index(frame.split)], frame.class_ids, 1)
    shown = np.argsort(-counts.sum(axis=0), kind="stable")[:MOST_CLASSES]
    with drawing(4.2, max(3.4, 0.3 * len(shown))) as chart:
        for index, split in enumerate(SPLITS):
            chart.axes.barh(
                range(len(shown)), counts[index, shown], left=counts[:index, shown].sum(axis=0), label=split
            )
        chart.axes.set_yticks(range(len(shown)), [label(dataset.classes[class_id]) for class_id in shown])
        chart.axes.invert_yaxis()
        chart.axes.legend(frameon=False, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=len(SPLITS))
        chart.axes.set(xlabel="Boxes")
    return chart.uri


def size_chart(dataset: Dataset, image_size: int | None) -> str:
    size = image_size or USUAL_INPUT
    with drawing(4.2, 3.4) as chart:
        chart.axes.hist(
            np.log2((box_shares(dataset.frames) * size).clip(1)),
            np.arange(0, np.log2(size) + 0.25, 0.25).tolist(),
            color=NEUTRAL,
        )
        chart.axes.axvline(np.log2(SMALL_BOX_PX), color="#c2410c", linestyle="--")
        powers = range(int(np.log2(size)) + 1)
        chart.axes.set_xticks(powers, [str(2**power) for power in powers])
        chart.axes.set(xlabel=f"Long side in pixels, at a {size} px input", ylabel="Boxes")
    return chart.uri


def place_chart(dataset: Dataset) -> str:
    centres = [(frame.xyxy[:, :2] + frame.xyxy[:, 2:]) / 2 / (frame.width, frame.height) for frame in dataset.frames]
    x, y = np.vstack(centres).T
    counts = np.histogram2d(y, x, 32, [[0, 1], [0, 1]])[0]
    with drawing(4.2, 3.4) as chart:
        chart.axes.imshow(np.sqrt(counts), cmap="Blues", extent=(0, 1, 1, 0), aspect="auto", interpolation="none")
        chart.axes.set(xlabel="Across the frame", ylabel="Down the frame")
    return chart.uri
