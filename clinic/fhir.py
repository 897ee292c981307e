"""A case as a FHIR R4 bundle. Codes are MedCore's own; units are UCUM."""

import uuid
from typing import Any

from clinic import cases, wording
from clinic.access import Actor
from clinic.method import Measure
from clinic.methods import method
from clinic.records import DISCLAIMER, CaseRecord, Json, Side, Status

CODES = "urn:medcore:codes"
_UCUM = "http://unitsofmeasure.org"
_STATUS = {Status.DRAFT: "preliminary", Status.SIGNED: "final", Status.AMENDED: "amended"}


def bundle(actor: Actor, case_id: int, version: int | None = None) -> Json:
    """Return the DiagnosticReport, its Observations, the Patient and the model as a Device."""
    case = cases.get(actor, case_id, version, exported_as="FHIR bundle")
    chosen = method(case.kind)
    findings = chosen.findings(case)
    judgements = (
        ("clinician-conclusion", "Clinician's conclusion", case.decision, chosen.decisions),
        ("confirmed-outcome", chosen.confirmation_label, case.confirmed, chosen.confirmations),
    )
    judged = [Measure(code, label, words[key], entered=True) for code, label, key, words in judgements if key]
    observations = {
        _address(case, f"{measure.code} {measure.side}"): _observation(case, measure)
        for measure in (*findings.measures, *judged)
    }
    verdicts = [
        f"{label}: {text}" for label, text in (*wording.verdicts(case), ("Notes", case.notes)) if text
    ]
    sentences = [
        wording.standing(case),
        f"Suggested: {case.headline}",
        *findings.statements,
        *verdicts,
        DISCLAIMER,
    ]
    report = _about(case) | {
        "resourceType": "DiagnosticReport",
        "identifier": [{"system": "urn:ietf:rfc:3986", "value": f"urn:uuid:{case.uuid}"}],
        "code": _concept(case.kind, chosen.title),
        "issued": case.change.at.isoformat(),
        "resultsInterpreter": [{"display": case.signer}],
        "result": [{"reference": address} for address in observations],
        "conclusion": "\n".join(filter(None, sentences)),
        "conclusionCode": [_concept(f"{case.kind}.{case.outcome}", chosen.outcomes[case.outcome])],
    }
    resources = {
        _address(case, "report"): report,
        _address(case, "patient"): {
            "resourceType": "Patient",
            "identifier": [{"value": case.patient.identifier}],
            "name": [{"text": case.patient.name}],
            "birthDate": case.patient.born_on and case.patient.born_on.isoformat(),
        },
        _address(case, "model"): {
            "resourceType": "Device",
            "deviceName": [{"name": "MedCore", "type": "model-name"}],
            "version": [{"value": case.model_version}],
        },
    } | observations
    entries = [{"fullUrl": address, "resource": resource} for address, resource in resources.items()]
    return _without_blanks({"resourceType": "Bundle", "type": "collection", "entry": entries})


def _observation(case: CaseRecord, measure: Measure) -> Json:
    side = measure.side or case.side
    observation = _about(case) | {
        "resourceType": "Observation",
        "code": _concept(f"{case.kind}.{measure.code}", measure.label),
        "bodySite": {"text": f"{side.capitalize()} side" if side in (Side.LEFT, Side.RIGHT) else ""},
        "device": {"reference": "" if measure.entered else _address(case, "model")},
    }
    if isinstance(measure.value, str):
        return observation | {"valueString": measure.value}
    observation["valueQuantity"] = _quantity(measure.value, measure.unit)
    if measure.interval:
        low, high = (_quantity(end, measure.unit) for end in measure.interval)
        span = {
            "code": _concept("interval", measure.interval_label),
            "valueRange": {"low": low, "high": high},
        }
        observation["component"] = [span]
    return observation


def _about(case: CaseRecord) -> Json:
    filed_elsewhere = case.patient_id != case.latest_patient_id
    return {
        "status": "entered-in-error" if case.retracted or filed_elsewhere else _STATUS[case.status],
        "subject": {"reference": _address(case, "patient")},
        "effectiveDateTime": case.taken_on.isoformat(),
    }


def _address(case: CaseRecord, part: str) -> str:
    return uuid.uuid5(uuid.UUID(case.uuid), part).urn


def _concept(code: str, words: str) -> Json:
    return {"coding": [{"system": CODES, "code": code, "display": words}], "text": words}


def _quantity(value: float, unit: str) -> Json:
    return {"value": float(f"{value:.4g}"), "unit": unit, "system": _UCUM, "code": unit or "1"}


def _without_blanks(value: Any) -> Any:
    """FHIR forbids null, and empty strings, lists and objects."""
    blank: tuple[object, ...] = (None, "", [], {})
    if isinstance(value, dict):
        return {key: kept for key, part in value.items() if (kept := _without_blanks(part)) not in blank}
    if isinstance(value, list):
        return [kept for part in value if (kept := _without_blanks(part)) not in blank]
    return value
