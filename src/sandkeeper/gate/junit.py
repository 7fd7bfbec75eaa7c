"""The verdict as JUnit XML, with the same counts."""

from xml.etree import ElementTree

from sandkeeper.gate.terminal import printable
from sandkeeper.gate.verdict import Outcome, Verdict

_ELEMENTS = {
    Outcome.FAILED: "failure",
    Outcome.UNEXPECTED_PASS: "failure",
    Outcome.ERROR: "error",
    Outcome.SKIPPED: "skipped",
}


def render(verdict: Verdict) -> bytes:
    root = ElementTree.Element("testsuites")
    suite = _add(root, "testsuite", name="gate")
    for scenario in verdict.scenarios:
        name = scenario.id.removeprefix(f"{scenario.path}::")
        case = _add(suite, "testcase", classname=scenario.path, name=name, time=str(scenario.seconds))
        if element := _ELEMENTS.get(scenario.outcome):
            _add(case, element, scenario.message, type=scenario.outcome, message=scenario.message)
        if scenario.outcome is Outcome.EXPECTED_FAILURE:
            _add(case, "system-out", f"Expected failure:\n{scenario.message}")
        elif scenario.output:
            _add(case, "system-out", scenario.output)
    for problem in verdict.problems:
        case = _add(suite, "testcase", classname="gate", name=problem.partition("\n")[0])
        _add(case, "error", problem, type="problem", message=problem)
    counted = {"tests": "testcase", "failures": "*/failure", "errors": "*/error", "skipped": "*/skipped"}
    for attribute, path in counted.items():
        root.attrib[attribute] = suite.attrib[attribute] = str(len(suite.findall(path)))
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True))


def _add(parent: ElementTree.Element, tag: str, text: str = "", **attributes: str) -> ElementTree.Element:
    element = ElementTree.SubElement(parent, tag, {key: printable(value) for key, value in attributes.items()})
    element.text = printable(text)
    return element
