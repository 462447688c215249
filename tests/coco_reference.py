"""The same question put to pycocotools."""

from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval


def coco_scores(frames, detections):
    """mAP50 and mAP50-95."""

    def rows(index, boxes):
        for (left, top, right, bottom), class_id in zip(boxes.xyxy.tolist(), boxes.class_ids.tolist(), strict=True):
            yield {"image_id": index, "category_id": class_id, "bbox": [left, top, right - left, bottom - top]}

    labels = [row for index, frame in enumerate(frames) for row in rows(index, frame)]
    truth = COCO()
    truth.dataset = {
        "images": [{"id": index} for index in range(len(frames))],
        "categories": [{"id": index} for index in range(len(detections[0].classes))],
        "annotations": [
            row | {"id": n, "iscrowd": 0, "area": row["bbox"][2] * row["bbox"][3]} for n, row in enumerate(labels, 1)
        ],
    }
    truth.createIndex()
    results = [
        row | {"score": score}
        for index, found in enumerate(detections)
        for row, score in zip(rows(index, found), found.scores.tolist(), strict=True)
    ]
    evaluation = COCOeval(truth, truth.loadRes(results), "bbox")
    evaluation.evaluate()
    evaluation.accumulate()
    evaluation.summarize()
    return float(evaluation.stats[1]), float(evaluation.stats[0])
