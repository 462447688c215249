"""A verdict as JSON, as JUnit XML, and as a section of the bundle's report."""

import re
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement

from skypicket.records import Record, write_json
from skypicket.reports.alert_summary import describe_alerts
from skypicket.reports.files import ACCEPTANCE, JUNIT, REPORT
from skypicket.reports.page import render

PLACE = "<!-- acceptance -->"


def write_acceptance(verdict: Record, evaluation_page: Path, out: Path) -> None:
    write_json(out / ACCEPTANCE, verdict)
    section = render("acceptance.html", verdict=verdict, describe_alerts=describe_alerts)
    page = evaluation_page.read_text(encoding="utf-8").replace(PLACE, section)
    (out / REPORT).write_text(page, encoding="utf-8", errors="replace")
    gates = verdict["gates"]
    suites = Element("testsuites")
    suite = SubElement(suites, "testsuite", name="acceptance", tests=str(len(gates)))
    suite.set("failures", str(sum(not gate["passed"] for gate in gates)))
    for gate in gates:
        scope, name, message = (re.sub(r"[\x00-\x1f]", " ", gate[key]) for key in ("scope", "name", "message"))
        case = SubElement(suite, "testcase", classname=scope, name=name)
        if not gate["passed"] or gate["value"] is None:
            SubElement(case, "skipped" if gate["passed"] else "failure", message=message)
    ElementTree(suites).write(out / JUNIT, encoding="utf-8", xml_declaration=True)
